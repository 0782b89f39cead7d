import type { IncomingMessage } from 'node:http';
import type { Client } from './client';
import { ApiError, cutAnswer, hasStatus, unexpectedAnswer } from './errors';
import type { BodyReader } from './exchange';
import { tryParseJson } from './json';
import { apiVersionOf, BUILT_IN_KINDS, type Kind, resourceOf } from './kinds';
import { ListSplitter } from './list-splitter';
import { type ApiObject, isApiObject, isRecord } from './objects';
import { collectionPath } from './paths';

export interface ListQuery<T> {
  kind: Kind;
  /** None for every namespace. */
  namespace?: string;
  metadataOnly?: boolean;
  fieldSelector?: string;
  labelSelector?: string;
  /** Turns each object, as it arrives, into what is kept of it. */
  reduce(object: ApiObject): T;
}

export interface Listed<T> {
  items: T[];
  /** The earliest `Date` header of its pages, in seconds. */
  serverTime: number;
}

const PAGE_SIZE = 500;
const MAX_RESTARTS = 3;
// With no fallback to plain JSON: a server that cannot leave the data out must refuse.
const METADATA_LIST = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';

function isListOf<T>({ kind, metadataOnly }: ListQuery<T>, envelope: Record<string, unknown>): boolean {
  if (metadataOnly) return envelope.kind === 'PartialObjectMetadataList';
  if (envelope.apiVersion !== apiVersionOf(kind)) return false;
  // A custom resource may call its list what it likes.
  return BUILT_IN_KINDS.includes(kind)
    ? envelope.kind === `${kind.name}List`
    : typeof envelope.kind === 'string';
}

function belongsTo<T>({ kind, namespace, metadataOnly }: ListQuery<T>, object: ApiObject): boolean {
  const place = object.metadata.namespace;
  const rightKind = metadataOnly === true || (object.kind ?? kind.name) === kind.name;
  return rightKind && place !== undefined && place === (namespace ?? place);
}

function pageReader<T>(
  query: ListQuery<T>,
  response: IncomingMessage,
): BodyReader<Listed<T> & { next: string }> {
  const notTheList = (): ApiError => unexpectedAnswer(`a list of ${resourceOf(query.kind)}`);
  const items: T[] = [];
  const splitter = new ListSplitter((json) => {
    const object = tryParseJson(json);
    if (!isApiObject(object) || !belongsTo(query, object)) throw notTheList();
    try {
      items.push(query.reduce(object));
    } catch {
      throw new ApiError(`${query.kind.name}/${object.metadata.name} does not have the shape of its kind`);
    }
  });
  return {
    write: (chunk) => {
      splitter.write(chunk);
    },
    end() {
      const text = splitter.end();
      if (!text) throw cutAnswer();
      const envelope = tryParseJson(text);
      if (!isRecord(envelope) || !isListOf(query, envelope)) throw notTheList();
      // An empty list of metadata has null for its items.
      const listed = envelope.items === null ? [] : envelope.items;
      if (!Array.isArray(listed) || listed.length !== items.length) throw notTheList();
      const serverTime = Date.parse(response.headers.date ?? '') / 1000;
      if (Number.isNaN(serverTime))
        throw new ApiError('the answer has no Date header, so no age can be judged');
      const next = isRecord(envelope.metadata) ? envelope.metadata.continue : '';
      return { items, serverTime, next: typeof next === 'string' ? next : '' };
    },
  };
}

async function readPages<T>(client: Client, query: ListQuery<T>): Promise<Listed<T>> {
  const whole: Listed<T> = { items: [], serverTime: Infinity };
  const search = new URLSearchParams({ limit: String(PAGE_SIZE) });
  if (query.fieldSelector) search.set('fieldSelector', query.fieldSelector);
  if (query.labelSelector) search.set('labelSelector', query.labelSelector);
  for (;;) {
    const page = await client.send({
      method: 'GET',
      path: `${collectionPath(query.kind, query.namespace)}?${search.toString()}`,
      accept: query.metadataOnly ? METADATA_LIST : undefined,
      read: (response) => pageReader(query, response),
    });
    for (const item of page.items) whole.items.push(item);
    whole.serverTime = Math.min(whole.serverTime, page.serverTime);
    if (page.next === '') return whole;
    if (page.next === search.get('continue')) throw unexpectedAnswer('the next page');
    search.set('continue', page.next);
  }
}

/** Every object of a kind, or an error: never a part of them. */
export async function list<T>(client: Client, query: ListQuery<T>): Promise<Listed<T>> {
  for (let restarts = 0; ; restarts++) {
    try {
      return await readPages(client, query);
    } catch (error) {
      const pageTokenExpired = hasStatus(error, 410);
      if (!pageTokenExpired || restarts === MAX_RESTARTS) throw error;
    }
  }
}
