import type { IncomingMessage } from 'node:http';
import type { Client } from './client';
import { ApiError, hasStatus, incompleteAnswer, unexpectedAnswer } from './errors';
import { type BodyReader, checkHeldBytes } from './exchange';
import { tryParseJson } from './json';
import type { Kind } from './kinds';
import { type FormOptions, listFormOf, NO_OBJECT } from './list-forms';
import { ListSplitter } from './list-splitter';
import { type ApiObject, isApiObject, isRecord } from './objects';
import { collectionPath } from './requests';

export interface ListQuery<T> extends FormOptions {
  /** Without it, every namespace is listed. */
  namespace?: string;
  /** Names a malformed object in `malformed`. Without it, such an object fails the list. */
  tolerateMalformed?: boolean;
  fieldSelector?: string;
  /** A page with more bytes ends the list with `TooLarge`. */
  maxBytes?: number;
  /** Turns each object, as it arrives, into what is kept of it. */
  reduce(object: ApiObject): T;
}

export interface Listed<T> {
  items: T[];
  /** The objects that are nested too deeply, or for which `reduce` threw. A cluster-scoped object's namespace is empty. */
  malformed: { namespace: string; name: string }[];
  /** The earliest `Date` header of its pages, in seconds. */
  serverTime: number;
}

export class TooLarge extends ApiError {}

/** For each page, some servers go through all the objects that remain. So pages grow while that is safe. */
const FIRST_PAGE_SIZE = 500;
const LARGEST_PAGE_SIZE = 5000;
const SMALL_ITEM_BYTES = 2048;
/** A server that sends only metadata still loads whole objects, and only its time shows how large they are. */
const QUICK_PAGE_MS = 5000;
const MAX_RESTARTS = 3;
/** Far deeper than any real object, and shallow enough for code that recurses. */
export const MAX_NESTING = 200;

function belongsTo<T>({ kind, namespace }: ListQuery<T>, { metadata }: ApiObject): boolean {
  if (!kind.namespaced) return !metadata.namespace;
  return metadata.namespace !== undefined && metadata.namespace === (namespace ?? metadata.namespace);
}

function pageReader<T>(
  query: ListQuery<T>,
  response: IncomingMessage,
): BodyReader<Listed<T> & { next: string; bytes: number }> {
  const notTheList = (): ApiError => unexpectedAnswer(`a list of ${query.kind.id}`);
  const form = listFormOf(query);
  const items: T[] = [];
  const malformed: Listed<T>['malformed'] = [];
  const leaveOut = ({ metadata: { namespace = '', name } }: ApiObject, fault: string): void => {
    if (!query.tolerateMalformed)
      throw new ApiError(`${namespace && `${namespace}/`}${name} ${fault}: fix or delete it`);
    malformed.push({ namespace, name });
  };
  const splitter = new ListSplitter(MAX_NESTING, (json, isTooDeep) => {
    const object = form.objectOf(tryParseJson(json));
    if (object === NO_OBJECT) return;
    if (!isApiObject(object) || !belongsTo(query, object)) throw notTheList();
    if (isTooDeep) {
      leaveOut(object, `is nested more than ${MAX_NESTING} levels deep`);
      return;
    }
    try {
      items.push(query.reduce(object));
    } catch {
      leaveOut(object, 'does not have the shape of its kind');
    }
  });
  let bytes = 0;
  return {
    write: (chunk) => {
      bytes += chunk.length;
      if (bytes > (query.maxBytes ?? Infinity)) throw new TooLarge('the answer is too large');
      splitter.write(chunk);
      checkHeldBytes(splitter.heldBytes);
    },
    end() {
      const text = splitter.end();
      if (!text) throw incompleteAnswer();
      const envelope = tryParseJson(text);
      if (!isRecord(envelope)) throw notTheList();
      const entries = form.entriesOf(envelope);
      // An empty list of metadata has null for its items.
      const listed = entries === null ? [] : entries;
      if (!Array.isArray(listed) || listed.length !== items.length + malformed.length) throw notTheList();
      const serverTime = Date.parse(response.headers.date ?? '') / 1000;
      if (Number.isNaN(serverTime))
        throw new ApiError('the answer has no Date header, so no age can be computed');
      const next = isRecord(envelope.metadata) ? envelope.metadata.continue : '';
      return { items, malformed, serverTime, bytes, next: typeof next === 'string' ? next : '' };
    },
  };
}

async function readPages<T>(client: Client, query: ListQuery<T>): Promise<Listed<T>> {
  const whole: Listed<T> = { items: [], malformed: [], serverTime: Infinity };
  let limit = FIRST_PAGE_SIZE;
  const search = new URLSearchParams({ limit: String(limit) });
  if (query.fieldSelector) search.set('fieldSelector', query.fieldSelector);
  for (;;) {
    const began = performance.now();
    const page = await client.send({
      method: 'GET',
      path: `${collectionPath(query.kind, query.namespace)}?${search.toString()}`,
      accept: listFormOf(query).accept,
      read: (response) => pageReader(query, response),
    });
    for (const item of page.items) whole.items.push(item);
    for (const object of page.malformed) whole.malformed.push(object);
    whole.serverTime = Math.min(whole.serverTime, page.serverTime);
    if (page.next === '') return whole;
    if (page.next === search.get('continue')) throw unexpectedAnswer('the next page');
    const mayGrow = page.bytes < limit * SMALL_ITEM_BYTES && performance.now() - began < QUICK_PAGE_MS;
    limit = mayGrow ? Math.min(limit * 2, LARGEST_PAGE_SIZE) : FIRST_PAGE_SIZE;
    search.set('limit', String(limit));
    search.set('continue', page.next);
  }
}

/** The metadata of the objects with one name. Unlike `get`, this needs no permission beyond `list`. */
export function namedQuery(kind: Kind, namespace: string | undefined, name: string): ListQuery<ApiObject> {
  const fieldSelector = `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;
  return { kind, namespace, fieldSelector, metadataOnly: true, reduce: (object) => object };
}

/** Returns every object of a kind, as an item or as malformed. It throws instead of returning a partial list. */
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
