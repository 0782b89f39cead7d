import { CORE_SCHEMA, loadAll, type LoadOptions, Type, YAMLException } from 'js-yaml';
import { exactInteger, tryParseJson } from '../kube/json';
import { type ApiObject, isApiObject, isRecord } from '../kube/objects';
import { formatCount } from '../util/phrases';
import { InputError, inputName, type Interruptible, readText } from '../util/read-text';
import { MAX_PIECE_MIB, type Piece, piecesOf } from './dump-pieces';
import { withOwnerUids, withUid } from './dump-uids';

export type TypedObject = ApiObject & { apiVersion: string; kind: string };

export interface ReadOptions extends Interruptible {
  /** Generates the UIDs that a hand-written file leaves out. */
  uidsOptional?: boolean;
}

const MAX_DUMP_MIB = 64;
const MAX_DEPTH = 1000;
/** The YAML parser's time depends more on the number of values in a piece than on its size. */
const MAX_YAML_VALUES = 250_000;
/** The most memory that a parser takes for one character, as in `[{},{},{}]`. */
const BYTES_PER_CHARACTER = 32;
const VALUES_BETWEEN_CHECKPOINTS = 10_000;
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

function tooLarge(linesBefore: number, limit: string): InputError {
  const cause = `from line ${linesBefore + 1} on, one object is larger than the limit of ${limit}`;
  return new InputError(`${cause}: remove it, or ${SAVE_AGAIN}`);
}

/** The documents in a piece. `anchorMap` holds the anchors of the same document's earlier pieces. */
function parsePiece({ text, linesBefore }: Piece, anchorMap: object): unknown[] {
  const json = tryParseJson(text);
  if (json !== undefined) return [json];
  let values = 0;
  const options: LoadOptions & { maxDepth: number } = {
    schema: SCHEMA,
    maxDepth: MAX_DEPTH,
    listener(event, state) {
      if (event === 'open') values++;
      (state as { anchorMap?: object }).anchorMap = anchorMap;
      if (values > MAX_YAML_VALUES)
        throw tooLarge(linesBefore, `${formatCount(MAX_YAML_VALUES)} YAML values`);
    },
  };
  try {
    return loadAll(text, null, options);
  } catch (error) {
    if (error instanceof InputError) throw error;
    // The parser's own message quotes the file, which may hold a Secret's values.
    const known = error instanceof YAMLException && isRecord(error.mark) ? error : undefined;
    const line = known ? ` at line ${linesBefore + known.mark.line + 1}` : '';
    if (known?.reason.includes('maxDepth')) throw new InputError(`the object${line} ${TOO_DEEP}`);
    throw new InputError(
      `it is not valid YAML or JSON${line}: ${SAVE_AGAIN}, with --- between YAML documents`,
    );
  }
}

/** Adds a piece's items to the list that earlier pieces began, and any keys that follow them. */
function extend(list: unknown, piece: unknown): void {
  const [items, more] = [list, piece].map((each) => (isRecord(each) ? each.items : each));
  if (!Array.isArray(items) || !Array.isArray(more))
    throw new InputError(`its list cannot be read in parts: ${SAVE_AGAIN}`);
  for (const item of more) items.push(item);
  if (isRecord(list)) Object.assign(list, piece, { items });
}

async function parseDocuments(
  text: string,
  { checkpoint }: Pick<ReadOptions, 'checkpoint'>,
): Promise<unknown[]> {
  const documents: unknown[] = [];
  let anchors = {};
  for (const piece of piecesOf(text)) {
    if (piece.text.length > MAX_PIECE_MIB * 2 ** 20)
      throw tooLarge(piece.linesBefore, `${MAX_PIECE_MIB} MiB`);
    await checkpoint(piece.text.length * BYTES_PER_CHARACTER);
    if (!piece.continues) anchors = Object.create(null) as object;
    const parsed = parsePiece(piece, anchors);
    if (piece.continues) extend(documents.at(-1), parsed.shift());
    for (const document of parsed) if (document !== null && document !== undefined) documents.push(document);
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
export async function parseDump(text: string, options: Omit<ReadOptions, 'signal'>): Promise<TypedObject[]> {
  const objects = new Map<string, TypedObject>();
  let entries = 0;
  let values = 0;
  for (const entry of entriesIn(await parseDocuments(text, options))) {
    const object = options.uidsOptional ? withUid(entry) : entry;
    entries++;
    for (const depth of depthsIn(entry)) {
      // Without aliases a file has fewer values than characters.
      if (++values > text.length + 100_000) throw new InputError(`its aliases grow too large: ${SAVE_AGAIN}`);
      if (depth > MAX_DEPTH)
        throw new InputError(
          `entry ${entries}${isTyped(object) ? ` (${object.kind}/${object.metadata.name})` : ''} ${TOO_DEEP}`,
        );
      if (values % VALUES_BETWEEN_CHECKPOINTS === 0) await options.checkpoint(0);
    }
    if (!isTyped(object))
      throw new InputError(
        `entry ${entries} lacks the kind, name or uid of an object from a cluster: ${SAVE_AGAIN}`,
      );
    objects.set(`${object.kind}/${object.metadata.name}/${object.metadata.uid}`, object);
  }
  return options.uidsOptional ? withOwnerUids([...objects.values()]) : [...objects.values()];
}

/** Reads a file, or stdin for `-`. Its errors name the file. */
export async function readDump(path: string, options: ReadOptions): Promise<TypedObject[]> {
  const text = await readText(path, MAX_DUMP_MIB, options);
  return parseDump(text, options).catch((error: unknown) => {
    throw error instanceof InputError
      ? new InputError(`cannot read ${inputName(path)}: ${error.message}`)
      : error;
  });
}
