import { CORE_SCHEMA, loadAll, type LoadOptions, Type, YAMLException } from 'js-yaml';
import { exactInteger, tryParseJson } from '../kube/json';
import { type ApiObject, isApiObject, isRecord } from '../kube/objects';
import { InputError, inputName, type Interruptible, readText } from '../util/read-text';
import { withOwnerUids, withUid } from './dump-uids';

export type TypedObject = ApiObject & { apiVersion: string; kind: string };

const MAX_DUMP_MIB = 64;
const MAX_DEPTH = 1000;
/** The most memory that `JSON.parse` takes for a bracket or a comma, as in `[{},{},{}]`. */
const BYTES_PER_SIGN = 48;
const VALUES_BETWEEN_CHECKS = 1000;
/** What ends a YAML document, or one of several JSON answers that were appended to a file. */
const DOCUMENT_END = /(?<=[\r\n])(?=---\s)|(?=\{)(?<=\}\s*\n)/;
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
    throw new InputError(
      `it is not valid YAML or JSON${line}: ${SAVE_AGAIN}, with --- between YAML documents`,
    );
  }
}

async function parseDocuments(text: string, budget: Interruptible): Promise<unknown[]> {
  const documents: unknown[] = [];
  let lines = 0;
  // A directive such as `%YAML 1.2` belongs to the document after it.
  for (const part of /(?<![^\r\n])%/.test(text) ? [text] : text.split(DOCUMENT_END)) {
    const isJson = /^\s*[{[]/.test(part);
    await budget.checkpoint(isJson ? part.length + countIn(part, /[{[,]/g) * BYTES_PER_SIGN : 0);
    const json = isJson ? tryParseJson(part) : undefined;
    for (const document of json ? [json] : parseYaml(part, lines, budget))
      if (document !== null && document !== undefined) documents.push(document);
    lines += countIn(part, /\r\n?|\n/g);
  }
  if (documents.length === 0) throw new InputError('it is empty: check that the kubectl command succeeded');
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

/** The objects in saved kubectl output, each of them once. No error quotes the text, beyond an object's name. */
export async function parseDump(
  text: string,
  budget: Interruptible,
  uidsOptional = false,
): Promise<TypedObject[]> {
  const objects = new Map<string, TypedObject>();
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
    if (!isTyped(object))
      throw new InputError(
        `entry ${entries} lacks the kind, name or uid of an object from a cluster: ${SAVE_AGAIN}`,
      );
    objects.set(`${object.kind}/${object.metadata.name}/${object.metadata.uid}`, object);
  }
  return uidsOptional ? withOwnerUids([...objects.values()]) : [...objects.values()];
}

/** Reads a file, or stdin for `-`. `uidsOptional` generates the UIDs that a hand-written file leaves out. */
export async function readDump(
  path: string,
  budget: Interruptible,
  uidsOptional: boolean,
): Promise<TypedObject[]> {
  const text = await readText(path, MAX_DUMP_MIB, budget);
  return parseDump(text, budget, uidsOptional).catch((error: unknown) => {
    throw error instanceof InputError
      ? new InputError(`cannot read ${inputName(path)}: ${error.message}`)
      : error;
  });
}
