import { CORE_SCHEMA, loadAll, type LoadOptions, Type, YAMLException } from 'js-yaml';
import { exactInteger, tryParseJson } from '../kube/json';
import { type ApiObject, isApiObject, isRecord, valueAt } from '../kube/objects';
import { InputError, type Interruptible } from '../util/read-text';
import { withUid } from './dump-uids';

export type TypedObject = ApiObject & { apiVersion: string; kind: string };

const MAX_DEPTH = 1000;
/** The most memory that `JSON.parse` takes for a bracket or a comma, as in `[{},{},{}]`. */
const BYTES_PER_SIGN = 48;
const VALUES_BETWEEN_CHECKS = 1000;
const YAML_DOCUMENT_END = /(?<=[\r\n])(?=---\s)/;
const STRING_OR_BRACKET = /"[^"\\]*(?:\\.[^"\\]*)*"?|[{}[\]]/g;
const NEXT_JSON = /\s*(?=[{[])/y;
const SAVE_AGAIN = 'save it again with kubectl get -o yaml or -o json';
const TOO_DEEP = `is nested over ${MAX_DEPTH} levels deep: remove it from the file`;

/** Keeps int64 values exact, and knows merge keys. It replaces the schema's own reading of integers. */
const SCHEMA = CORE_SCHEMA.extend({
  implicit: [
    new Type('tag:yaml.org,2002:int', {
      kind: 'scalar',
      resolve: (text: string) => /^-?\d{1,30}$/.test(text),
      construct: exactInteger,
    }),
    new Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (text: string) => text === '<<' }),
  ],
});

/** The text is no YAML or JSON at all, so in a folder it may be some other file. */
export class NotData extends InputError {}

function countIn(text: string, pattern: RegExp): number {
  let count = 0;
  while (pattern.test(text)) count++;
  return count;
}

/** The parser cannot be paused, so it checks time and memory as it goes. A signal waits until it has ended. */
function parseYaml(text: string, linesBefore: number, { check, stop }: Interruptible): unknown[] {
  let values = 0;
  const listener = (): void => {
    if (++values % VALUES_BETWEEN_CHECKS === 0) check();
    stop.throwIfAborted();
  };
  try {
    return loadAll(text, null, { schema: SCHEMA, maxDepth: MAX_DEPTH, listener } as LoadOptions);
  } catch (error) {
    stop.throwIfAborted();
    // The parser's own message quotes the file, which may hold a Secret's values.
    const known = error instanceof YAMLException && isRecord(error.mark) ? error : undefined;
    const line = known ? ` at line ${linesBefore + known.mark.line + 1}` : '';
    if (known?.reason.includes('maxDepth')) throw new InputError(`the object${line} ${TOO_DEEP}`);
    throw new NotData(`it is not valid YAML or JSON${line}: ${SAVE_AGAIN}, with --- between YAML documents`);
  }
}

/** Cuts JSON documents apart that follow each other, with or without white space between them. */
function* jsonPartsOf(text: string, { check, stop }: Interruptible): Generator<string> {
  let start = 0;
  let depth = 0;
  const mayHaveSeveral = /^\s*[{[]/.test(text) && /[}\]]\s*[{[]/.test(text);
  for (const { 0: token, index } of mayHaveSeveral ? text.matchAll(STRING_OR_BRACKET) : []) {
    if (token.startsWith('"')) continue;
    depth += '{['.includes(token) ? 1 : -1;
    check();
    stop.throwIfAborted();
    NEXT_JSON.lastIndex = index + 1;
    if (depth > 0 || !NEXT_JSON.test(text)) continue;
    const end = NEXT_JSON.lastIndex;
    yield text.slice(start, end);
    start = end;
  }
  yield text.slice(start);
}

function* partsOf(text: string, budget: Interruptible): Generator<string> {
  // A directive such as `%YAML 1.2` belongs to the document after it.
  if (/(?<![^\r\n])%/.test(text)) yield text;
  else for (const part of text.split(YAML_DOCUMENT_END)) yield* jsonPartsOf(part, budget);
}

async function parseDocuments(text: string, budget: Interruptible): Promise<unknown[]> {
  const documents: unknown[] = [];
  let lines = 0;
  for (const part of partsOf(text, budget)) {
    const isJson = /^\s*[{[]/.test(part);
    await budget.checkpoint(isJson ? part.length + countIn(part, /[{[,]/g) * BYTES_PER_SIGN : 0);
    const json = isJson ? tryParseJson(part) : undefined;
    for (const document of json ? [json] : parseYaml(part, lines, budget))
      if (document !== null && document !== undefined) documents.push(document);
    lines += countIn(part, /\r\n?|\n/g);
  }
  if (documents.length === 0) throw new NotData('it is empty: check that the kubectl command succeeded');
  return documents;
}

function* entriesIn(documents: unknown[]): Generator {
  for (const document of documents) {
    const { apiVersion, kind, items } = isRecord(document) ? document : {};
    if (Array.isArray(document)) yield* document;
    else if (items === undefined || typeof kind !== 'string' || !kind.endsWith('List')) yield document;
    else {
      // The API's own lists name the kind once, at the top.
      const common = { apiVersion, kind: kind.slice(0, -'List'.length) };
      for (const item of [items ?? []].flat()) yield isRecord(item) ? { ...common, ...item } : item;
    }
  }
}

/** The depth of each value in a value, without recursion. What an alias repeats counts each time. */
function* depthsIn(root: unknown): Generator<number> {
  const open = [[root].values()];
  for (let innermost = open.at(-1); innermost; innermost = open.at(-1)) {
    const next = innermost.next();
    if (next.done) open.pop();
    else yield open.length;
    if (typeof next.value === 'object' && next.value) open.push(Object.values(next.value).values());
  }
}

function isTyped(value: unknown): value is TypedObject {
  return (
    isApiObject(value) &&
    [value.apiVersion, value.kind].every((text) => typeof text === 'string' && text !== '')
  );
}

/** An entry with a kind and a UID was an object of a cluster, so skipping it would hide what it uses. */
function isDamagedObject(entry: unknown): boolean {
  return valueAt(entry, ['kind']) !== undefined && valueAt(entry, ['metadata', 'uid']) !== undefined;
}

export interface ParseOptions {
  /** Generates the UIDs that a hand-written file leaves out. */
  uidsOptional: boolean;
  /** Is told of an entry that is no object from a cluster. Without it, such an entry is an error. */
  onOther?: () => void;
}

/** The objects in saved kubectl output. No error quotes the text, beyond an object's name. */
export async function parseDump(
  text: string,
  budget: Interruptible,
  { uidsOptional, onOther }: ParseOptions,
): Promise<TypedObject[]> {
  const objects: TypedObject[] = [];
  let entries = 0;
  let values = 0;
  for (const entry of entriesIn(await parseDocuments(text, budget))) {
    const object = uidsOptional ? withUid(entry) : entry;
    entries++;
    for (const depth of depthsIn(entry)) {
      // Without aliases a file has fewer values than characters.
      if (++values > text.length + 100_000) throw new InputError(`its aliases grow too large: ${SAVE_AGAIN}`);
      if (depth > MAX_DEPTH)
        throw new InputError(
          `entry ${entries}${isTyped(object) ? ` (${object.kind}/${object.metadata.name})` : ''} ${TOO_DEEP}`,
        );
      if (values % VALUES_BETWEEN_CHECKS === 0) await budget.checkpoint();
    }
    if (isTyped(object)) objects.push(object);
    else if (onOther && !isDamagedObject(entry)) onOther();
    else
      throw new InputError(
        `entry ${entries} lacks the kind, name or uid of an object from a cluster: ${SAVE_AGAIN}`,
      );
  }
  return objects;
}
