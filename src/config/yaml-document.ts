import * as yaml from 'yaml';
import type { KeyPath } from './problems';

interface YamlProblem {
  line: number;
  path: KeyPath;
  message: string;
}

interface YamlDocument {
  /** Undefined if the text cannot be read at all, which `problems` then explains. */
  value: unknown;
  problems: YamlProblem[];
  /** The line of a key, or of the nearest thing around it. */
  lineOf(path: KeyPath): number;
}

const MAX_DEPTH = 64;
const MAX_VALUES = 50_000;
/** The library's search for duplicate keys takes quadratic time. */
const MAX_KEYS = 100;
const STARTS_WITH_TAG = 'has a value that starts with !, which YAML takes for a tag: put the value in quotes';

const keyOf = (key: unknown): unknown => (yaml.isScalar(key) ? key.value : key);
const uniqueKeys = (a: unknown, b: unknown): boolean => keyOf(a) === keyOf(b) && keyOf(a) !== '<<';

function refuse(offset: number | undefined, message: string): never {
  throw new yaml.YAMLParseError([offset ?? 0, 0], 'IMPOSSIBLE', `the file ${message}`);
}

/** Checks the limits while parsing, so that a file is refused before it takes long. */
function* tokensOf(text: string, parser: yaml.Parser): Generator<yaml.CST.Token> {
  let lexemes = 0;
  for (const lexeme of new yaml.Lexer().lex(text)) {
    // `when: ! has(object.status)` is valid YAML, and means the opposite of what it says.
    if (/^!(?!!)/.test(lexeme)) refuse(parser.offset, STARTS_WITH_TAG);
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH) refuse(parser.offset, 'is nested too deeply: check its brackets');
    if (++lexemes > MAX_VALUES * 4) refuse(parser.offset, 'holds too many values: split it');
    const top = parser.stack.at(-1);
    const isMap = top?.type === 'block-map' || (top?.type === 'flow-collection' && top.start.source === '{');
    if (isMap && top.items.length > MAX_KEYS)
      refuse(top.offset, `has a map of over ${MAX_KEYS} keys: split it`);
  }
  yield* parser.end();
}

/** Text that is copied from a web page can hold characters that the parser's own message does not name. */
function fixFor(text: string): string {
  if (text.includes('\u00a0')) return 'replace its non-breaking spaces';
  if (/^```/m.test(text)) return 'remove the ``` lines';
  return /^ *\/\//m.test(text) ? 'start comments with #' : 'check indentation and quotes';
}

function onlyDocument(text: string, lines: yaml.LineCounter): yaml.Document.Parsed {
  lines.addNewLine(0);
  const tokens = tokensOf(text, new yaml.Parser(lines.addNewLine));
  const documents = [...new yaml.Composer({ merge: true, stringKeys: true, uniqueKeys }).compose(tokens)];
  const errors = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
  // yq writes `!!merge <<`, which `stringKeys` would refuse.
  const error = errors.find(
    ({ code, pos }) => code !== 'DUPLICATE_KEY' && !text.startsWith('!!merge <<', pos[0]),
  );
  if (error) refuse(error.pos[0], `is not valid YAML (${error.message}): ${fixFor(text)}`);
  const [first, second] = documents.filter(({ contents }) => keyOf(contents) !== null);
  if (second) refuse(second.range[0], 'holds several documents: put all rules in one list');
  return first ?? refuse(0, 'is empty: `sweeper presets sourcegraph` prints one to start from');
}

/** The library's `maxAliasCount` refuses many uses of one anchor, yet lets merges of empty maps multiply. */
function writeOutAliases(document: yaml.Document): void {
  const anchors = new Map<string | undefined, yaml.Node>();
  let values = 0;
  yaml.visit(document, {
    Alias: (_, { source, range }) => {
      const target = anchors.get(source) ?? refuse(range?.[0], `uses *${source}: define that anchor first`);
      return Object.create(target, { range: { value: range } }) as yaml.Node;
    },
    Value(role, node, ancestors) {
      if ((role !== 'key' && ++values > MAX_VALUES) || ancestors.length > MAX_DEPTH * 2)
        refuse(0, 'grows too large with its aliases: write it out');
      anchors.set(node.anchor, node);
      delete node.anchor;
    },
  });
}

/** The path and offset of each key and item. What a map merges comes first, since the last of a path counts. */
function placesIn(node: unknown, path: KeyPath, start = node): [KeyPath, number][] {
  const pairs = yaml.isMap<yaml.Scalar<string>>(node) ? node.items : [];
  const merged = pairs.flatMap(({ key, value }) => {
    const values = yaml.isSeq(value) ? value.items : [value];
    const maps = key.value === '<<' ? values : [];
    // The library merges at a plain key only, and JSON has none. A value that is not a map stays, as an unknown key.
    key.type = maps.every(yaml.isMap) ? 'PLAIN' : 'QUOTE_DOUBLE';
    return maps;
  });
  return [
    [path, (start as yaml.Node).range?.[0] ?? 0],
    ...merged.reverse().flatMap((map) => placesIn(map, path, start)),
    ...pairs.flatMap(({ key, value }) =>
      key.value === '<<' ? [] : placesIn(value, [...path, key.value], key),
    ),
    ...(yaml.isSeq(node) ? node.items.flatMap((item, index) => placesIn(item, [...path, index])) : []),
  ];
}

/** Reads one YAML or JSON document. Its limits keep that quick for any input. */
export function parseYamlDocument(text: string): YamlDocument {
  const lines = new yaml.LineCounter();
  const lineAt = (offset = 0): number => lines.linePos(offset).line;
  try {
    const document = onlyDocument(text.replace(/\r\n?/g, '\n'), lines);
    writeOutAliases(document);
    const places = placesIn(document.contents, []);
    const offsets = new Map(places.map(([path, offset]) => [JSON.stringify(path), offset]));
    const lineOf = (path: KeyPath): number =>
      offsets.has(JSON.stringify(path))
        ? lineAt(offsets.get(JSON.stringify(path)))
        : lineOf(path.slice(0, -1));
    const duplicates = new Set(document.errors.map(({ pos }) => pos[0]));
    const problems = places
      .filter(([, offset]) => duplicates.has(offset))
      .map(([path, offset]) => ({
        line: lineAt(offset),
        path,
        message: 'duplicate key: keep one of the two',
      }));
    return { value: document.toJS(), problems, lineOf };
  } catch (error) {
    if (!(error instanceof yaml.YAMLParseError)) throw error;
    const line = lineAt(error.pos[0]);
    return { value: undefined, problems: [{ line, path: [], message: error.message }], lineOf: () => line };
  }
}
