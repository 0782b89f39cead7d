import type { ObjectFacts } from '../model/snapshot';
import { jsonLines, jsonMarkOf, jsonProblems } from '../output/json';
import type { Problems } from '../util/problems';
import type { JsonScan } from './json-schema';
import type { Scan } from './result';

const EXAMPLES = 3;

export function jsonScanLines(
  scan: Scan | undefined,
  problems: Problems,
  verbose: boolean,
): Iterable<string> {
  const { origin, totals, presets = [], families = [], marked = [], namespaces = [], groups } = scan ?? {};
  const examplesOf = (members: readonly ObjectFacts[]): string[] =>
    members.slice(0, verbose ? Infinity : EXAMPLES).map(({ name }) => name);
  const document: JsonScan = {
    version: 1,
    ok: problems.errors.size === 0,
    ...origin,
    ...jsonProblems(problems),
    totals,
    presets: presets.map((fit) => ({
      ...fit,
      minAge: undefined,
      rules: undefined,
      byChance: fit.byChance || undefined,
    })),
    families: families.map(({ namespace, kind, members, ...family }) => ({
      namespace,
      kind: kind.name,
      count: members.length,
      ...family,
      examples: examplesOf(members),
    })),
    marked: marked.map(({ namespace, kind, pattern, members, first }) => {
      const { rule, dueAt } = jsonMarkOf(first) ?? {};
      return {
        namespace,
        kind: kind.name,
        pattern,
        count: members.length,
        rule,
        dueAt,
        examples: examplesOf(members),
      };
    }),
    namespaces: [...namespaces],
    groupBy: groups?.label,
    groups: groups && [...groups.totals],
  };
  return jsonLines(document);
}
