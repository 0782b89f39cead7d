import pLimit from 'p-limit';
import { RULE_DEFAULTS } from '../config/build-rules';
import type { Snapshot } from '../model/snapshot';
import type { Source, Survey } from '../read/source';
import { indexBy } from '../util/index-by';
import type { Problems } from '../util/problems';
import { someOf } from '../util/text';
import { noCost, weightOf } from './cost';
import { gatherDetails } from './details';
import { markedFamilies } from './marked';
import { NamespaceScan, type ScanContext } from './namespace';
import { type NamedTotals, objectsOfFit, type Scan, weightOfFamily, weightOfFit } from './result';
import { catchAllRules, servedPresets } from './rules';
import { sumOf } from './totals';

/** No label can have these values. */
const NO_LABEL = '(none)';
const UNKNOWN_LABEL = '(unknown)';

function costliestFirst<T>(
  entries: readonly T[],
  weigh: (entry: T) => number,
  nameOf: (entry: T) => string,
): T[] {
  return entries.toSorted((a, b) => weigh(b) - weigh(a) || (nameOf(a) < nameOf(b) ? -1 : 1));
}

function sortedTotals(totals: readonly NamedTotals[]): NamedTotals[] {
  return costliestFirst(
    totals,
    (each) => weightOf(each, each.leftOver),
    ({ name }) => name,
  );
}

async function groupedBy(
  label: string,
  namespaces: readonly NamedTotals[],
  source: Source,
  problems: Problems,
): Promise<Scan['groups']> {
  const known = await source.findNamespaces(namespaces.map(({ name }) => name));
  const groups = indexBy(namespaces, ({ name }) => {
    const labels = known.get(name)?.labels;
    if (!labels) return [UNKNOWN_LABEL];
    return [Object.hasOwn(labels, label) ? String(labels[label]) : NO_LABEL];
  });
  const unknown = groups.get(UNKNOWN_LABEL)?.map(({ name }) => name);
  if (unknown)
    problems.notice(
      `--group-by: the labels of ${someOf(unknown)} are not known, since the Namespace is gone, may not be read, or is not in the file`,
    );
  else if (groups.size === 1 && groups.has(NO_LABEL))
    problems.notice(`--group-by: no namespace has the label ${label}: check its spelling`);
  return { label, totals: sortedTotals([...groups].map(([name, parts]) => ({ name, ...sumOf(parts) }))) };
}

/** A volume stays when its namespace is emptied or deleted, so it may have no snapshot. */
function namespaceScans({ snapshots, releasedVolumes, now }: Survey, context: ScanContext): NamespaceScan[] {
  const volumes = indexBy(releasedVolumes, ({ namespace }) => [namespace]);
  const read = new Set(snapshots.map(({ namespace }) => namespace));
  const empty = [...volumes.keys()]
    .filter((namespace) => !read.has(namespace))
    .map((namespace): Snapshot => ({
      namespace,
      now,
      serverNow: now,
      beganAt: 0,
      endedAt: 0,
      objects: [],
      listed: [],
      owners: new Map(),
    }));
  return [...snapshots, ...empty].map(
    (each) => new NamespaceScan(each, volumes.get(each.namespace) ?? [], context),
  );
}

/** Reads once, and finds what is left over. Nothing if nothing could be read. */
export async function scan(
  source: Source,
  options: { minAge?: number; groupBy?: string; concurrency: number },
  problems: Problems,
): Promise<Scan | undefined> {
  const { minAge = RULE_DEFAULTS.minAge, groupBy } = options;
  const { details, observe } = gatherDetails();
  const { served, isPartial } = await servedPresets(options.minAge, source, problems);
  const catchAll = catchAllRules(minAge, served);
  const survey = await source.survey([...served.map(({ rules }) => rules), catchAll], observe);
  if (!survey || (survey.snapshots.length === 0 && problems.errors.size > 0)) return undefined;

  const presets = served.map((each) => ({
    ...each,
    delete: 0,
    report: 0,
    nudge: 0,
    byChance: true,
    ...noCost(),
  }));
  const scans = namespaceScans(survey, { survey, catchAll, minAge, details, problems, presets });
  const families = (await pLimit(options.concurrency).map(scans, (each) => each.run())).flat();
  const namespaces = sortedTotals(scans.map(({ totals }) => totals));
  return {
    origin: source.origin,
    scope: source.scope,
    minAge,
    survey,
    isPartial: isPartial || survey.isPartial,
    hasFailed: problems.errors.size > 0,
    totals: sumOf(namespaces),
    presets: costliestFirst(
      presets.filter((fit) => objectsOfFit(fit) > 0),
      weightOfFit,
      ({ name }) => name,
    ),
    families: costliestFirst(
      families,
      weightOfFamily,
      ({ namespace, pattern, kind, state }) => `${namespace} ${pattern} ${kind.id} ${state}`,
    ),
    marked: markedFamilies(survey.snapshots),
    namespaces,
    groups: groupBy === undefined ? undefined : await groupedBy(groupBy, namespaces, source, problems),
    keptByPresets: scans.flatMap(({ keptByPresets }) =>
      [...keptByPresets].filter(({ job, pod }) => job ?? pod),
    ),
  };
}
