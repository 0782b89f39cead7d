interface Waiter {
  signal: AbortSignal;
  answer(granted: boolean): void;
}

/** Limits how many requests are under way at once. Unlike in `p-limit`, a wait can be aborted. */
export class Slots {
  #free: number;
  #waiters: Waiter[] = [];
  readonly #watched = new WeakSet<AbortSignal>();

  constructor(count: number) {
    this.#free = count;
  }

  /** Waits for a slot, which must then be released. False, and no slot, if the signal aborts first. */
  acquire(signal: AbortSignal, { first = false } = {}): boolean | Promise<boolean> {
    if (signal.aborted) return false;
    if (this.#free > 0) {
      this.#free--;
      return true;
    }
    this.#watch(signal);
    return new Promise((answer) => this.#waiters[first ? 'unshift' : 'push']({ signal, answer }));
  }

  release(): void {
    const next = this.#waiters.shift();
    if (next) next.answer(true);
    else this.#free++;
  }

  /** All waiters share one listener, because adding a listener gets slower with each one that a signal has. */
  #watch(signal: AbortSignal): void {
    if (this.#watched.has(signal)) return;
    this.#watched.add(signal);
    signal.addEventListener('abort', () => {
      for (const waiter of this.#waiters) if (waiter.signal === signal) waiter.answer(false);
      this.#waiters = this.#waiters.filter((waiter) => waiter.signal !== signal);
    });
  }
}
