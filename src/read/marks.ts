import type { Metadata } from '../kube/objects';
import type { Marks } from '../model/snapshot';
import { InvalidValue } from '../util/problems';
import { quoted } from '../util/text';
import { parseDuration, parseTime } from '../util/time';

interface Mark {
  readonly key: string;
  /** Without a test, any value counts. */
  readonly test?: (value: string) => boolean;
  readonly says: string;
}

const NONE: readonly string[] = [];
const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';

const hasOption = (option: string) => (value: string) =>
  value.split(',').some((each) => each.trim().toLowerCase() === option);

const foundBy = (tool: string, key: string): Mark => ({ key, says: `${tool} finds it by the mark ${key}` });
const managedBy = (tool: string, key: string, test?: Mark['test']): Mark => ({
  key,
  test,
  says: `it has a mark of ${tool} (${key}), and the rule does not set allowManaged`,
});

const ALWAYS: Mark[] = [
  { key: 'helm.sh/resource-policy', test: hasOption('keep'), says: 'its helm.sh/resource-policy is keep' },
  { key: SYNC_OPTIONS, test: hasOption('delete=false'), says: `its ${SYNC_OPTIONS} has Delete=false` },
];

const WITH_NO_OWNER = [
  ...ALWAYS,
  foundBy('cert-manager', 'cert-manager.io/certificate-name'),
  foundBy('Argo CD', 'argocd.argoproj.io/secret-type'),
  foundBy('Grafana', 'grafana_dashboard'),
  foundBy('Grafana', 'grafana_datasource'),
  foundBy('Velero', 'velero.io/plugin-config'),
  foundBy('Argo Workflows', 'workflows.argoproj.io/configmap-type'),
];

const MANAGED = [
  managedBy('Helm', 'meta.helm.sh/release-name'),
  managedBy('Helm', 'helm.sh/hook'),
  managedBy('Argo CD', 'argocd.argoproj.io/tracking-id'),
  managedBy('Argo CD', 'argocd.argoproj.io/instance'),
  managedBy('Argo CD', 'argocd.argoproj.io/hook'),
  managedBy('Argo CD', SYNC_OPTIONS, hasOption('prune=false')),
  managedBy('Flux', 'kustomize.toolkit.fluxcd.io/name'),
];

/** Each mark works as a label or as an annotation. */
function valuesOf({ labels, annotations }: Metadata, key: string): readonly string[] {
  if (labels?.[key] === undefined && annotations?.[key] === undefined) return NONE;
  return [labels?.[key], annotations?.[key]].filter((value) => value !== undefined).map(String);
}

function firstOf(marks: readonly Mark[], metadata: Metadata): string | undefined {
  return marks.find(({ key, test }) => valuesOf(metadata, key).some(test ?? (() => true)))?.says;
}

/** A date stands for the end of that day in UTC. */
function parseEnd(text: string): number {
  return parseTime(/^\s*\d{4}-\d\d-\d\d\s*$/.test(text) ? `${text.trim()}T23:59:59Z` : text);
}

function parseTtl(text: string): number {
  try {
    return parseDuration(text.trim());
  } catch (error) {
    if (error instanceof InvalidValue) return NaN;
    throw error;
  }
}

const TIMED = [
  { key: 'sweeper/keep-until', field: 'keepUntil', parse: parseEnd, example: 'a date such as 2027-01-31' },
  { key: 'sweeper/ttl', field: 'ttl', parse: parseTtl, example: 'a duration such as 7d' },
] as const;

export function marksOf(metadata: Metadata): Marks | undefined {
  if (!metadata.labels && !metadata.annotations) return undefined;
  // Controllers copy the marks of tools to their dependents, for which they mean nothing.
  const ownerless = !metadata.ownerReferences?.length;
  const marks: { -readonly [Key in keyof Marks]: Marks[Key] } = {
    protection: firstOf(ownerless ? WITH_NO_OWNER : ALWAYS, metadata),
    managed: ownerless ? firstOf(MANAGED, metadata) : undefined,
    keep: valuesOf(metadata, 'sweeper/keep').some((value) => value !== 'false') || undefined,
  };
  for (const { key, field, parse, example } of TIMED) {
    for (const value of valuesOf(metadata, key)) {
      const seconds = parse(value);
      if (Number.isNaN(seconds)) marks.unreadable = `${key}: ${quoted(value)}, which is not ${example}`;
      else marks[field] = Math.max(seconds, marks[field] ?? 0);
    }
  }
  return Object.values<unknown>(marks).some((value) => value !== undefined) ? marks : undefined;
}
