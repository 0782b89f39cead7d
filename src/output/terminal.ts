import { codeOf, firstProblems, type Problems } from '../util/problems';
import { durationOf, formatCount, printable } from '../util/text';
import { type Layout, layoutOf } from './layout';

const CHUNK = 32 * 1024;
const REDRAW_MS = 100;
/** Short work shows no bar at all. */
const QUIET_MS = 400;
const BAR_WIDTH = 20;
const ERASE_LINE = '\r\u001b[2K';
const PROBLEMS_SHOWN = 100;

type Work = 'Reading' | 'Sweeping';

function flush(stream: NodeJS.WriteStream, text: string): Promise<Error | null | undefined> {
  return new Promise((resolve) => stream.write(text, resolve));
}

function barOf(label: string, done: number, total: number | undefined, elapsedMs: number): string {
  if (total === undefined) return `${label}: ${formatCount(done)} objects`;
  const bar = '#'.repeat(Math.floor((done / total) * BAR_WIDTH)).padEnd(BAR_WIDTH, '-');
  const left = done > 0 ? `, ${durationOf(Math.ceil(((total - done) * elapsedMs) / done / 1000))} left` : '';
  return `${label} [${bar}] ${formatCount(done)}/${formatCount(total)}${left}`;
}

/** Results go to stdout. The log, and on a terminal a progress bar below it, go to stderr. */
export class Terminal {
  readonly layout: Layout;
  readonly #logLayout: Layout;
  readonly #animated: boolean;
  #work?: { label: Work; total?: number; done: number; since: number; drawnAt: number };
  #bar = '';

  constructor(
    private readonly out: NodeJS.WriteStream,
    private readonly err: NodeJS.WriteStream,
    env: NodeJS.ProcessEnv,
  ) {
    this.layout = layoutOf(out, env);
    this.#logLayout = layoutOf(err, env);
    this.#animated = err.isTTY && env.TERM !== 'dumb';
    // A closed pipe must not end a run between a Job and its Secrets. `print` sees its own errors.
    for (const stream of [out, err]) stream.on('error', () => undefined);
  }

  /** Starts a stretch of work. Without a total there is a count and no bar. */
  begin(label: Work, total?: number): void {
    this.end();
    if (this.#animated) this.#work = { label, total, done: 0, since: performance.now(), drawnAt: 0 };
  }

  /** Adds to the total of a stretch of work, and starts it if need be. */
  addWork(label: Work, count: number): void {
    if (this.#work?.label === label) this.#work.total = (this.#work.total ?? 0) + count;
    else this.begin(label, count);
  }

  /** Counts one more, if this is the work at hand. */
  advance(label: Work): void {
    const work = this.#work;
    if (work?.label !== label) return;
    work.done++;
    const now = performance.now();
    if (now - work.since < QUIET_MS || now - work.drawnAt < REDRAW_MS) return;
    work.drawnAt = now;
    this.#bar = barOf(work.label, work.done, work.total, now - work.since).slice(
      0,
      this.#logLayout.width - 1,
    );
    this.err.write(ERASE_LINE + this.#bar);
  }

  end(): void {
    if (this.#bar) this.err.write(ERASE_LINE);
    this.#bar = '';
    this.#work = undefined;
  }

  log(line: string): void {
    this.err.write(`${this.#bar && ERASE_LINE}${printable(line)}\n${this.#bar}`);
  }

  /** Writes no faster than the reader reads. A reader that leaves, as `head` does, is no error. */
  async print(lines: Iterable<string>, problems: Problems): Promise<void> {
    this.end();
    let pending = '';
    let error: unknown;
    for (const line of lines) {
      pending += `${line}\n`;
      if (pending.length < CHUNK) continue;
      error = await flush(this.out, pending);
      pending = '';
      if (error) break;
    }
    if (pending) error = await flush(this.out, pending);
    if (error && codeOf(error) !== 'EPIPE')
      problems.fail(`cannot write to stdout (${codeOf(error) ?? 'unknown error'})`);
  }

  /** Errors come last, since the end of the log is a failed pod's termination message. */
  async printProblems({ notices, warnings, errors }: Problems): Promise<void> {
    this.end();
    const { paint } = this.#logLayout;
    const linesOf = (label: string, messages: Set<string>): string[] =>
      firstProblems(messages, PROBLEMS_SHOWN).map((message) => `${label} ${printable(message)}\n`);
    await flush(
      this.err,
      [
        ...linesOf(paint.cyan('notice:'), notices),
        ...linesOf(paint.yellow('warning:'), warnings),
        ...linesOf(paint.red('error:'), errors),
      ].join(''),
    );
  }
}
