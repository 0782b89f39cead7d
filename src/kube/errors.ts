import type { IncomingMessage } from 'node:http';
import { codeOf, messageOf } from '../util/problems';
import { shorten } from '../util/text';
import { tryParseJson } from './json';
import { isRecord } from './objects';

/** The kubeconfig does not lead to a cluster. */
export class KubeconfigError extends Error {}

interface ApiErrorDetails {
  status?: number;
  /** Set only when the answer was a Kubernetes `Status`, so a gateway's 404 has none. */
  reason?: string;
  /** How often the request may be sent in all. */
  attempts?: number;
  retryAfterMs?: number;
  /** No request could have succeeded, so a message need not name this one. */
  affectsAllRequests?: boolean;
}

const ATTEMPTS_WHEN_TRANSIENT = 6;
const LONGEST_MESSAGE = 1000;
/** How the refusals of an admission policy and of a webhook begin. Further on, the words could be a quotation. */
const ADMISSION_REFUSAL = /^(\S+ ("[^"]*" )?is forbidden: |admission webhook "[^"]*" denied the request)/;

/** A request that failed. The message is fit to show. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly details: ApiErrorDetails = {},
  ) {
    super(message);
  }
}

/** No other request can succeed either, as when the server cannot be reached or the login is refused. */
export class FatalApiError extends ApiError {
  constructor(message: string, details: ApiErrorDetails = {}) {
    super(message, { ...details, affectsAllRequests: true });
  }
}

/** The run was told to stop. This is the reason that its signals carry. */
export class Interrupted extends FatalApiError {}

export class OutOfTime extends Interrupted {
  /** `during` names a read that was cut off. The next run would be cut off there too. */
  constructor(
    readonly budget: string,
    during?: string,
  ) {
    const fix = during
      ? ` while it tried to ${during}: check the API server, or raise --timeout`
      : ': run again to continue, or raise --timeout';
    super(`the time budget of ${budget} ran out${fix}`);
  }
}

/** Whether every other request would fail in the same way. */
export function affectsAllRequests(error: unknown): boolean {
  return error instanceof ApiError && error.details.affectsAllRequests === true;
}

/** Whether Kubernetes itself, and not something in front of it, gave this answer. */
export function isAnswer(error: unknown, status: number, reason: string): boolean {
  return error instanceof ApiError && error.details.status === status && error.details.reason === reason;
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.details.status === status;
}

/** Whether a write may have been carried out although it failed. */
export function mayHaveSucceeded({ details: { status } }: ApiError): boolean {
  return status === undefined || status >= 500;
}

/** The answer has a status of 2xx, and is not what was asked for. Its body is never shown. */
export function unexpectedAnswer(expected: string): ApiError {
  return new ApiError(
    `the answer is not ${expected}: check for a gateway or sign-in page before the API server`,
  );
}

export function incompleteAnswer(): ApiError {
  return new ApiError('the answer is incomplete', { attempts: ATTEMPTS_WHEN_TRANSIENT });
}

function retryAfterMs({ headers }: IncomingMessage): number | undefined {
  const value = headers['retry-after'] ?? '';
  const wait = /^\d+$/.test(value)
    ? Number(value) * 1000
    : Date.parse(value) - Date.parse(headers.date ?? '');
  return wait > 0 ? wait : undefined;
}

/** The API server sheds load in plain text. Only with Priority and Fairness does it add a header. */
function isThrottledByApiServer({ statusCode, headers }: IncomingMessage, body: string): boolean {
  return (
    statusCode === 429 &&
    ('x-kubernetes-pf-flowschema-uid' in headers ||
      body.trim() === 'Too many requests, please try again later.')
  );
}

function statusMessage(status: number, message: unknown): string {
  // A validation error quotes the object, which may include a pod's environment.
  const isSafeToShow = typeof message === 'string' && (status !== 422 || ADMISSION_REFUSAL.test(message));
  return isSafeToShow ? shorten(message, LONGEST_MESSAGE) : 'the server refused it';
}

/** The error for an answer whose status is not 2xx. */
export function refusal(response: IncomingMessage, body: string): ApiError {
  const status = response.statusCode ?? 0;
  if (status === 401) {
    const message = 'the cluster refused the credentials (401): the login may have expired, so sign in again';
    return new FatalApiError(message, { status });
  }
  const attempts = status === 429 || status >= 500 ? ATTEMPTS_WHEN_TRANSIENT : 1;
  const details = { status, attempts, retryAfterMs: retryAfterMs(response) };
  const answer = tryParseJson(body);
  if (!isRecord(answer) || answer.kind !== 'Status') {
    const message = isThrottledByApiServer(response, body)
      ? 'the API server has too many requests (429): try again later, or lower --concurrency'
      : `HTTP ${status} from something other than Kubernetes, perhaps a gateway`;
    return new ApiError(message, details);
  }
  const reason = typeof answer.reason === 'string' ? answer.reason : '';
  const message = statusMessage(status, answer.message);
  return new ApiError(`${message} (${`${status} ${reason}`.trim()})`, { ...details, reason });
}

/** The error for a request that got no answer. A server that has never answered gets fewer attempts. */
export function connectionFailure(error: unknown, server: string, answeredBefore: boolean): ApiError {
  const code = codeOf(error) ?? messageOf(error);
  if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY|UNABLE_TO_GET_ISSUER/.test(code) && !code.includes('ALERT')) {
    const fix = "check the kubeconfig's certificate-authority and tls-server-name";
    return new FatalApiError(`the certificate of ${server} is not trusted (${code}): ${fix}`);
  }
  if (answeredBefore)
    return new ApiError(`the connection broke (${code})`, { attempts: ATTEMPTS_WHEN_TRANSIENT });
  const attempts = code === 'ECONNRESET' ? ATTEMPTS_WHEN_TRANSIENT : 3;
  const fix = 'check the address, your network or VPN, and --context';
  return new FatalApiError(`cannot reach ${server} (${code}): ${fix}`, { attempts });
}

export const RBAC_FIX = '`sweeper rbac` with the same flags prints the permissions to grant';

/** Why a request failed, after `what` was being tried. Anything but an API error is a bug, and is thrown again. */
export function describeFailure(what: string, error: unknown): string {
  if (!(error instanceof ApiError)) throw error;
  if (affectsAllRequests(error)) return error.message;
  const deniedByRbac = isAnswer(error, 403, 'Forbidden') && error.message.includes('" cannot ');
  return `cannot ${what}: ${error.message}${deniedByRbac ? `: ${RBAC_FIX}` : ''}`;
}
