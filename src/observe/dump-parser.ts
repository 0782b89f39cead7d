import { CORE_SCHEMA, loadAll, Type, YAMLException } from 'js-yaml';
import { exactInteger, tryParseJson } from '../kube/json';
import { type ApiObject, isApiObject, isRecord } from '../kube/objects';
import { InputError } from '../text/read-text';

export type TypedObject = ApiObject & { apiVersion: string; kind: string };

const SAVE_AGAIN = 'save it again with kubectl get -o yaml or -o json';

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

/** Without aliases a document has fewer values than characters. */
function explodes(documents: unknown[], length: number): boolean {
  const pending = [...documents];
  for (let budget = length + 100_000; pending.length > 0;) {
    const value = pending.pop();
    for (const child of typeof value === 'object' && value ? Object.values(value) : []) {
      if (--budget < 0) return true;
      pending.push(child);
    }
  }
  return false;
}

function parseDocuments(text: string): unknown[] {
  // Several answers appended to one file.
  const json = /^\s*\{/.test(text) ? text.split(/(?<=\})\s*\n(?=\{)/).map(tryParseJson) : [undefined];
  if (!json.includes(undefined)) return json;
  try {
    const documents = loadAll(text, null, { schema: SCHEMA });
    if (explodes(documents, text.length)) throw new InputError(`its aliases grow too large: ${SAVE_AGAIN}`);
    return documents;
  } catch (error) {
    if (error instanceof InputError) throw error;
    // The parser's own message quotes the file, which may hold a Secret's values.
    const line =
      error instanceof YAMLException && isRecord(error.mark) ? ` at line ${error.mark.line + 1}` : '';
    throw new InputError(
      `it is not valid YAML or JSON${line}: ${SAVE_AGAIN}, with --- between YAML documents`,
    );
  }
}

function objectsIn(document: unknown): unknown[] {
  if (Array.isArray(document)) return document;
  if (!isRecord(document) || !('items' in document) || !String(document.kind).endsWith('List'))
    return [document];
  // The API's own lists name the kind once, at the top.
  const common = { apiVersion: document.apiVersion, kind: String(document.kind).slice(0, -'List'.length) };
  return [document.items ?? []].flat().map((item) => (isRecord(item) ? { ...common, ...item } : item));
}

function isTyped(value: unknown): value is TypedObject {
  return (
    isApiObject(value) &&
    [value.apiVersion, value.kind].every((text) => typeof text === 'string' && text !== '')
  );
}

/** The objects in saved kubectl output, each of them once. No error quotes the text. */
export function parseDump(text: string): TypedObject[] {
  const documents = parseDocuments(text).filter((document) => document !== null && document !== undefined);
  if (documents.length === 0) throw new InputError('it is empty: check that the kubectl command succeeded');
  const objects = documents.flatMap(objectsIn).map((object, index) => {
    if (isTyped(object)) return object;
    throw new InputError(
      `entry ${index + 1} lacks the kind, name or uid of an object from a cluster: ${SAVE_AGAIN}`,
    );
  });
  return [
    ...new Map(
      objects.map((object) => [`${object.kind}/${object.metadata.name}/${object.metadata.uid}`, object]),
    ).values(),
  ];
}
