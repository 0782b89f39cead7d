import { printable } from '../util/printable';
import type { Problems } from '../util/problems';
import type { JsonScan } from './json-schema';
import type { Scan } from './result';

const EXAMPLES = 3;

/** One document, with a line for each entry of a list. */
export function* jsonLines(scan: Scan | undefined, problems: Problems, verbose: boolean): Generator<string> {
  const document: JsonScan = {
    version: 1,
    ok: problems.errors.size === 0,
    ...scan?.origin,
    notices: [...problems.notices],
    warnings: [...problems.warnings],
    errors: [...problems.errors],
    ...(scan && { totals: scan.totals }),
    presets: (scan?.presets ?? []).map((fit) => ({ ...fit, minAge: undefined })),
    families: (scan?.families ?? []).map(({ namespace, kind, members, ...family }) => ({
      ...{ namespace, kind: kind.name, count: members.length },
      ...family,
      examples: members.slice(0, verbose ? Infinity : EXAMPLES).map(({ name }) => name),
    })),
    namespaces: [...(scan?.namespaces ?? [])],
  };
  const encode = (value: unknown): string => printable(JSON.stringify(value));
  const commaAt = (index: number, { length }: unknown[]): string => (index < length - 1 ? ',' : '');
  const entries = Object.entries(document);
  yield '{';
  for (const [index, [key, value]] of entries.entries()) {
    if (Array.isArray(value) && value.length > 0) {
      yield `  "${key}": [`;
      for (const [at, entry] of value.entries()) yield `    ${encode(entry)}${commaAt(at, value)}`;
      yield `  ]${commaAt(index, entries)}`;
    } else yield `  "${key}": ${encode(value)}${commaAt(index, entries)}`;
  }
  yield '}';
}
