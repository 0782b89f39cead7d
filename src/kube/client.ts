import type { IncomingMessage } from 'node:http';
import type { RequestOptions } from 'node:https';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { urlToHttpOptions } from 'node:url';
import { TIMEOUTS, type Timeouts } from '../util/timeouts';
import type { Credentials } from './auth/credentials';
import { ApiError, connectionFailure, hasStatus, Interrupted, refusal } from './errors';
import { type BodyReader, exchange, wholeBody } from './exchange';
import { Login } from './auth/login';
import { Slots } from './slots';
import type { Target } from './auth/target';
import { ServerWarnings } from './warnings';

export interface Signals {
  /** Once aborted, reads are abandoned and no attempt starts. */
  stop: AbortSignal;
  /** Once aborted, writes in flight are abandoned too. */
  abandon: AbortSignal;
}

export interface ClientOptions {
  /** The most requests at once. By default there is no limit. */
  concurrency?: number;
  /** Is given a message for each of the first few different warnings that the server sends. */
  onWarning?: (text: string) => void;
  timeouts?: Timeouts;
}

/** Is told how the attempt before failed. */
export type BeforeAttempt = (failure?: ApiError) => Promise<void>;

export interface Request<T> {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** With its query, encoded. */
  path: string;
  accept?: string;
  body?: object;
  /** A write outlives `stop` once sent. A follow-up, which records a finished write, may also start after it. */
  role?: 'write' | 'follow-up';
  /** For what the run can often do without: a short time-out and one retry. */
  bestEffort?: boolean;
  /** Runs before each attempt waits for a slot. It may send requests, and may throw to end this one. */
  beforeAttempt?: BeforeAttempt;
  /** Asked last, with the slot held. If false, `beforeAttempt` runs again, and no attempt is counted. */
  isStillChecked?: () => boolean;
  read(response: IncomingMessage): BodyReader<T>;
}

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

function pauseMs(attempt: number, retryAfterMs: number, { firstRetry }: Timeouts): number {
  const backoffMs = firstRetry * 2 ** (attempt - 1) * (0.5 + Math.random());
  return Math.min(Math.max(backoffMs, retryAfterMs + firstRetry * Math.random()), LONGEST_TIMER_MS);
}

/** Where a run stops between retries, the failure that it was retrying is the real news. */
function stoppedError(signal: AbortSignal, failure: ApiError | undefined): ApiError {
  const reason = signal.reason as Interrupted;
  return failure
    ? new ApiError(`${failure.message}; then ${reason.message}`, {
        affectsAllRequests: failure.details.affectsAllRequests,
      })
    : reason;
}

/** Sends requests to one cluster, a few at a time, with retries. */
export class Client {
  readonly #login: Login;
  readonly #slots: Slots;
  readonly #warnings: ServerWarnings;
  readonly #origin: string;
  readonly #basePath: string;
  readonly #address: RequestOptions;
  readonly #timeouts: Timeouts;
  #answeredBefore = false;

  constructor(
    readonly target: Target,
    readonly signals: Signals,
    private readonly userAgent: string,
    { concurrency = Infinity, onWarning, timeouts = TIMEOUTS }: ClientOptions = {},
  ) {
    this.#timeouts = timeouts;
    this.#login = new Login(target, signals.stop, concurrency);
    this.#slots = new Slots(concurrency);
    this.#warnings = new ServerWarnings(onWarning);
    const url = new URL(target.server);
    // Node copies the options three times for each request, so they hold no more than it needs.
    const { protocol, hostname, port } = urlToHttpOptions(url);
    this.#address = { protocol, hostname, port };
    this.#origin = url.origin;
    this.#basePath = url.pathname.replace(/\/$/, '');
  }

  async send<T>(request: Request<T>): Promise<T> {
    const gate = request.role === 'follow-up' ? this.signals.abandon : this.signals.stop;
    let failure: ApiError | undefined;
    let isRecheck = false;
    for (let attempt = 0; ;) {
      if (gate.aborted) throw stoppedError(gate, failure);
      const credentials = await this.#login.current();
      await request.beforeAttempt?.(isRecheck ? undefined : failure);
      // At the end of the queue, the second check would grow as old as the first.
      if (!(await this.#slots.acquire(gate, { first: isRecheck }))) throw stoppedError(gate, failure);
      try {
        gate.throwIfAborted();
        isRecheck = request.isStillChecked?.() === false;
        if (!isRecheck) {
          attempt++;
          const result = await this.#attempt(request, credentials);
          this.#login.accepted(credentials);
          return result;
        }
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        if (error instanceof Interrupted) throw request.role ? error : stoppedError(gate, failure);
        failure = error;
      } finally {
        this.#slots.release();
      }
      if (isRecheck || !failure) {
        // Lets timers and signals run, even if the check never waits for anything.
        await nextTurn();
        continue;
      }
      if (hasStatus(failure, 401) && attempt < 8 && this.#login.refused(credentials)) continue;
      const { attempts = 1, retryAfterMs = 0 } = failure.details;
      if (attempt >= (request.bestEffort ? Math.min(attempts, 2) : attempts)) throw failure;
      await sleep(pauseMs(attempt, retryAfterMs, this.#timeouts), undefined, { signal: gate }).catch(
        () => undefined,
      );
    }
  }

  async #attempt<T>(request: Request<T>, credentials: Credentials): Promise<T> {
    const signal = request.role ? this.signals.abandon : this.signals.stop;
    const body = request.body && JSON.stringify(request.body);
    const { method, path } = request;
    const headers = {
      ...credentials.headers,
      'User-Agent': this.userAgent,
      Accept: request.accept ?? 'application/json',
      ...(method === 'GET' && { 'Accept-Encoding': 'gzip' }),
      ...(body && {
        'Content-Type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
        'Content-Length': Buffer.byteLength(body),
      }),
    };
    try {
      return await exchange({
        origin: this.#origin,
        options: { ...this.#address, ...credentials.options, method, path: this.#basePath + path, headers },
        body,
        signal,
        timeoutMs: request.bestEffort ? this.#timeouts.bestEffortRequest : this.#timeouts.request,
        read: (response) => this.#readerFor(request, response),
      });
    } catch (error) {
      if (error instanceof ApiError || error === signal.reason) throw error;
      throw connectionFailure(error, this.target.server, this.#answeredBefore);
    }
  }

  #readerFor<T>(request: Request<T>, response: IncomingMessage): BodyReader<T> {
    this.#answeredBefore = true;
    if (response.headers.warning) this.#warnings.read(response.headers.warning);
    const status = response.statusCode ?? 0;
    if (status >= 200 && status < 300) return request.read(response);
    return wholeBody((text) => {
      throw refusal(response, text);
    });
  }
}
