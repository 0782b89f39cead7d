import pLimit from 'p-limit';
import { RULE_DEFAULTS } from '../config/build-rules';
import type { Source } from '../read/source';
import type { Problems } from '../util/problems';
import { addCost, type Cost, noCost, weightOf } from './cost';
import { markedFamilies } from './marked';
import { NamespaceScan, type ScanContext } from './namespace';
import type { Scan, Totals } from './result';
import { catchAllRules, type Details, servedPresets } from './rules';

function costliestFirst<T extends Cost>(
  entries: readonly T[],
  objectsOf: (entry: T) => number,
  nameOf: (entry: T) => string,
): T[] {
  return entries.toSorted(
    (a, b) => weightOf(b, objectsOf(b)) - weightOf(a, objectsOf(a)) || (nameOf(a) < nameOf(b) ? -1 : 1),
  );
}

/** Reads once, and finds what is left over. Nothing if nothing could be read. */
export async function scan(
  source: Source,
  options: { minAge?: number; concurrency: number },
  problems: Problems,
): Promise<Scan | undefined> {
  const { minAge = RULE_DEFAULTS.minAge } = options;
  const details: Details = new Map();
  const served = await servedPresets(options.minAge, source, problems);
  const catchAll = catchAllRules(minAge, details);
  const survey = await source.survey([...served.map(({ rules }) => rules), catchAll]);
  if (!survey || (survey.snapshots.length === 0 && problems.errors.size > 0)) return undefined;

  const context: ScanContext = {
    survey,
    catchAll,
    details,
    problems,
    presets: new Map(
      served.map((preset) => [
        preset,
        { name: preset.name, minAge: preset.minAge, delete: 0, report: 0, nudge: 0, ...noCost() },
      ]),
    ),
  };
  const namespaces = survey.snapshots.map((snapshot) => new NamespaceScan(snapshot, context));
  const families = (await pLimit(options.concurrency).map(namespaces, (each) => each.run())).flat();
  const totals: Totals = { read: 0, leftOver: 0, ...noCost() };
  for (const { totals: own } of namespaces) {
    totals.read += own.read;
    totals.leftOver += own.leftOver;
    addCost(totals, own);
  }
  return {
    origin: source.origin,
    scope: source.scope,
    minAge,
    totals,
    presets: costliestFirst(
      [...context.presets.values()].filter((fit) => fit.delete + fit.report + fit.nudge > 0),
      (fit) => fit.delete + fit.report + fit.nudge,
      ({ name }) => name,
    ),
    families: costliestFirst(
      families,
      ({ members, dependents }) => members.length + dependents,
      ({ namespace, pattern, kind, state }) => `${namespace} ${pattern} ${kind.id} ${state}`,
    ),
    marked: markedFamilies(survey.snapshots),
    namespaces: costliestFirst(
      namespaces.map((each) => each.totals),
      ({ leftOver }) => leftOver,
      ({ name }) => name,
    ),
    keptByPresets: namespaces.flatMap(({ keptByPresets }) =>
      [...keptByPresets].filter(({ job, pod }) => job ?? pod),
    ),
  };
}
