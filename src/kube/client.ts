import type { IncomingMessage } from 'node:http';
import type { RequestOptions } from 'node:https';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { urlToHttpOptions } from 'node:url';
import { TIMEOUTS, type Timeouts } from '../util/timeouts';
import type { Credentials } from './auth/credentials';
import { Login } from './auth/login';
import type { Target } from './auth/target';
import { ApiError, connectionFailure, hasStatus, Interrupted, refusal } from './errors';
import { type BodyReader, exchange, wholeBody } from './exchange';
import { Slots } from './slots';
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

export interface Request<T> {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** With its query, encoded. */
  path: string;
  accept?: string;
  body?: object;
  /** A write that was sent continues after `stop`. A follow-up, which records a finished write, may also start after it. */
  role?: 'write' | 'follow-up';
  /** An optional request gets a short time-out and one retry. */
  bestEffort?: boolean;
  /** Runs before each attempt waits for a slot, with the last failure. It may send requests, or throw to end this one. */
  beforeAttempt?: (failure?: ApiError) => Promise<void>;
  /** Runs last, with the slot held. If it returns false, `beforeAttempt` runs again, and no attempt is counted. */
  isStillChecked?: () => boolean;
  read(response: IncomingMessage): BodyReader<T>;
}

type Attempt<T> = { credentials: Credentials } & ({ result: T } | { error: unknown });

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

const MOST_ATTEMPTS_WITH_NEW_LOGIN = 8;

function mostAttempts({ details: { attempts = 1 } }: ApiError, bestEffort?: boolean): number {
  return bestEffort ? Math.min(attempts, 2) : attempts;
}

function pauseMs(
  attempt: number,
  { details: { retryAfterMs = 0 } }: ApiError,
  { firstRetry }: Timeouts,
): number {
  const backoffMs = firstRetry * 2 ** (attempt - 1) * (0.5 + Math.random());
  return Math.min(Math.max(backoffMs, retryAfterMs + firstRetry * Math.random()), LONGEST_TIMER_MS);
}

/** If a run stops between retries, the error also names the failure that was being retried. */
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
    for (let count = 1; ; count++) {
      const attempt = await this.#attempt(request, gate, failure);
      if ('result' in attempt) {
        this.#login.accepted(attempt.credentials);
        return attempt.result;
      }
      const { error, credentials } = attempt;
      if (!(error instanceof ApiError)) throw error;
      if (error instanceof Interrupted) throw request.role ? error : stoppedError(gate, failure);
      failure = error;
      if (hasStatus(error, 401) && count < MOST_ATTEMPTS_WITH_NEW_LOGIN && this.#login.refused(credentials))
        continue;
      if (count >= mostAttempts(error, request.bestEffort)) throw error;
      await sleep(pauseMs(count, error, this.#timeouts), undefined, { signal: gate }).catch(() => undefined);
    }
  }

  /** Sends the request once, as soon as it has a slot and its check still holds. */
  async #attempt<T>(request: Request<T>, gate: AbortSignal, failure?: ApiError): Promise<Attempt<T>> {
    for (let isRecheck = false; ; isRecheck = true) {
      if (gate.aborted) throw stoppedError(gate, failure);
      const credentials = await this.#login.current();
      await request.beforeAttempt?.(isRecheck ? undefined : failure);
      // A request that was checked again goes first, or its new check would also be too old after the wait.
      if (!(await this.#slots.acquire(gate, { first: isRecheck }))) throw stoppedError(gate, failure);
      try {
        gate.throwIfAborted();
        if (request.isStillChecked?.() !== false)
          return { credentials, result: await this.#exchange(request, credentials) };
      } catch (error) {
        return { credentials, error };
      } finally {
        this.#slots.release();
      }
      // This lets timers and signals run, even if the check never waits for anything.
      await nextTurn();
    }
  }

  async #exchange<T>(request: Request<T>, credentials: Credentials): Promise<T> {
    const signal = request.role ? this.signals.abandon : this.signals.stop;
    const body = request.body && JSON.stringify(request.body);
    const { method, path } = request;
    // V8 is ten times slower at making an object that begins with a spread.
    const headers = {
      'User-Agent': this.userAgent,
      ...credentials.headers,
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
        options: { method, path: this.#basePath + path, headers, ...this.#address, ...credentials.options },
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
