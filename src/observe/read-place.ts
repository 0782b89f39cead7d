import { kindsToRead } from '../config/needs';
import type { Rule } from '../config/rule';
import { describePlace, type Place } from '../config/scope';
import type { Item } from '../decide/snapshot';
import type { Client } from '../kube/client';
import { ApiError, isGeneral } from '../kube/errors';
import {
  CLAIM,
  CONFIG_MAP,
  CRON_JOB,
  DAEMON_SET,
  DEPLOYMENT,
  INGRESS,
  JOB,
  type Kind,
  POD,
  BUILT_IN_KINDS,
  REPLICA_SET,
  resourceOf,
  SECRET,
  SERVICE_ACCOUNT,
  STATEFUL_SET,
} from '../kube/kinds';
import { list, type Listed, type ListQuery } from '../kube/list';
import type { ApiObject } from '../kube/objects';
import { describeFailure } from '../text/notes';
import { pathsToKeep, reachesPastMetadata } from './body';
import type { Reading } from './source';

export interface ReadOrder {
  place: Place;
  rules: readonly Rule[];
  /** Kinds to leave out. */
  except?: readonly Kind[];
  /** Returns nothing for an object that is not wanted. */
  reduce(kind: Kind, object: ApiObject): Item | undefined;
}

/** Each kind comes before those that can use it, so that a user which appears meanwhile is seen. */
const STAGES = [
  [SECRET, CONFIG_MAP, CLAIM],
  [SERVICE_ACCOUNT, INGRESS, CRON_JOB, DEPLOYMENT, STATEFUL_SET, DAEMON_SET],
  [REPLICA_SET, JOB],
  [POD],
];

function queryFor(kind: Kind, order: ReadOrder): ListQuery<Item | undefined> {
  const { place: namespace, rules } = order;
  const selecting = rules.filter(({ kinds }) => kinds.includes(kind));
  const metadataOnly = kind === CONFIG_MAP && !reachesPastMetadata(pathsToKeep(kind, selecting, rules));
  return { kind, namespace, metadataOnly, reduce: (object) => order.reduce(kind, object) };
}

/** A list whose failure says what was being listed. */
export async function listOrExplain<T>(client: Client, query: ListQuery<T>): Promise<Listed<T>> {
  try {
    return await list(client, query);
  } catch (error) {
    if (isGeneral(error)) throw error;
    throw new ApiError(
      describeFailure(`list ${resourceOf(query.kind)} ${describePlace(query.namespace)}`, error),
    );
  }
}

/** Reads all that the rules need in one place, or throws. */
export async function readPlace(client: Client, order: ReadOrder): Promise<Reading> {
  const listed = kindsToRead(order.rules);
  const customKinds = listed.filter((kind) => !BUILT_IN_KINDS.includes(kind));
  const beganAt = performance.now();
  const items: Item[] = [];
  let now = Infinity;
  for (const stage of [customKinds, ...STAGES]) {
    const kinds = stage.filter((kind) => listed.includes(kind) && !order.except?.includes(kind));
    const queries = kinds.map((kind) => queryFor(kind, order));
    for (const answer of await Promise.all(queries.map((query) => listOrExplain(client, query)))) {
      for (const item of answer.items) if (item) items.push(item);
      // The earliest time, so that whatever happened during the reading counts as just now.
      now = Math.min(now, answer.serverTime);
    }
  }
  return { items, listed, now, beganAt, endedAt: performance.now() };
}
