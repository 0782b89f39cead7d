import type { Client } from '../kube/client';
import { affectsAllRequests, ApiError, isAnswer, mayHaveSucceeded } from '../kube/errors';
import { SECRET } from '../kube/kinds';
import { isApiObject } from '../kube/objects';
import { type Address, collectionPath, expecting } from '../kube/requests';

/** The server says that only in its message. */
const isTerminating = (error: ApiError): boolean =>
  isAnswer(error, 409, 'AlreadyExists') && error.message.startsWith('object is being deleted');

function causeOf(error: ApiError, { kind, namespace }: Required<Address>, afterLostAnswer: boolean): string {
  if (isTerminating(error)) return 'it is still being deleted: run this again when it is gone';
  if (isAnswer(error, 409, 'AlreadyExists')) {
    return afterLostAnswer
      ? 'it exists, perhaps from an attempt whose answer was lost: check it with kubectl'
      : 'it already exists, and restore never overwrites: delete it first if you want the backup';
  }
  if (isAnswer(error, 404, 'NotFound'))
    return `the namespace does not exist: run kubectl create namespace ${namespace}`;
  if (isAnswer(error, 403, 'Forbidden') && error.message.includes('" cannot create '))
    return `this account may not create ${kind.id} there: use another with --context or --as`;
  const { status, reason } = error.details;
  if (kind.id !== SECRET.id || reason === undefined) return error.message;
  // A validation error or an admission policy may quote a value.
  return `the server refused it (${status}), and its message is not shown because it may quote a value: check the namespace's state, quotas and admission policies`;
}

/** Why an object was not created. */
export interface Refusal {
  readonly exists: boolean;
  readonly cause: string;
}

/** Creates an object that does not exist. In a dry run the server checks everything, and stores nothing. */
export async function createObject(
  client: Client,
  address: Required<Address>,
  manifest: object,
  dryRun: boolean,
): Promise<Refusal | undefined> {
  let afterLostAnswer = false;
  try {
    await client.send({
      method: 'POST',
      role: 'write',
      path: collectionPath(address.kind, address.namespace) + (dryRun ? '?dryRun=All' : ''),
      body: manifest,
      beforeAttempt: (failure) => {
        afterLostAnswer ||= !dryRun && failure !== undefined && mayHaveSucceeded(failure);
        return Promise.resolve();
      },
      read: expecting('the created object', (answer) => isApiObject(answer) || undefined),
    });
    return undefined;
  } catch (error) {
    if (!(error instanceof ApiError) || affectsAllRequests(error)) throw error;
    return {
      exists: isAnswer(error, 409, 'AlreadyExists') && !isTerminating(error),
      cause: causeOf(error, address, afterLostAnswer),
    };
  }
}
