import { jsonLines, jsonProblems } from '../output/json';
import type { Problems } from '../util/problems';
import type { JsonScan } from './json-schema';
import type { Scan } from './result';

const EXAMPLES = 3;

export function jsonScanLines(
  scan: Scan | undefined,
  problems: Problems,
  verbose: boolean,
): Iterable<string> {
  const { origin, totals, presets = [], families = [], namespaces = [] } = scan ?? {};
  const document: JsonScan = {
    version: 1,
    ok: problems.errors.size === 0,
    ...origin,
    ...jsonProblems(problems),
    totals,
    presets: presets.map((fit) => ({ ...fit, minAge: undefined })),
    families: families.map(({ namespace, kind, members, ...family }) => ({
      namespace,
      kind: kind.name,
      count: members.length,
      ...family,
      examples: members.slice(0, verbose ? Infinity : EXAMPLES).map(({ name }) => name),
    })),
    namespaces: [...namespaces],
  };
  return jsonLines(document);
}
