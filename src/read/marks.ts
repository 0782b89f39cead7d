import type { Metadata } from '../kube/objects';
import { CERTIFICATE_KEY, foundByText, type Marks } from '../model/snapshot';
import { InvalidValue } from '../util/problems';
import { quoted } from '../util/text';
import { parseDuration, parseTime } from '../util/time';

const UNLESS_ALLOWED =
  'and the rule does not set allowManaged, which deletes unused objects that a tool manages';

interface Test {
  readonly wanted: string;
  readonly passes: (value: string) => boolean;
}

export interface Mark {
  readonly key: string;
  /** Without a test, any value counts. */
  readonly test?: Test;
  readonly says: string;
}

const NONE: readonly string[] = [];
const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';

const hasOption = (wanted: string): Test => ({
  wanted,
  passes: (value) => value.split(',').some((each) => each.trim().toLowerCase() === wanted.toLowerCase()),
});

const is = (wanted: string): Test => ({ wanted, passes: (value) => value.trim().toLowerCase() === wanted });

const foundBy = (tool: string, key: string): Mark => ({ key, says: foundByText(tool, key) });
const copiedBy = (tool: string, key: string): Mark => ({
  key,
  says: `${tool} may copy it to other namespaces (${key})`,
});
const keptBy = (key: string, value: string): Mark => ({
  key,
  test: is(value),
  says: `its ${key} is ${value}`,
});
const managedBy = (tool: string, key: string, test?: Mark['test']): Mark => ({
  key,
  test,
  says: `it has a label or annotation of ${tool} (${key}), ${UNLESS_ALLOWED}`,
});

export const ALWAYS: Mark[] = [
  { key: 'helm.sh/resource-policy', test: hasOption('keep'), says: 'its helm.sh/resource-policy is keep' },
  { key: SYNC_OPTIONS, test: hasOption('Delete=false'), says: `its ${SYNC_OPTIONS} has Delete=false` },
  keptBy('janitor/ttl', 'forever'),
  keptBy('kor/used', 'true'),
  keptBy('client.lifecycle.config.k8s.io/deletion', 'detach'),
];

export const WITH_NO_OWNER = [
  ...ALWAYS,
  foundBy('Argo CD', 'argocd.argoproj.io/secret-type'),
  foundBy('Grafana', 'grafana_dashboard'),
  foundBy('Grafana', 'grafana_datasource'),
  foundBy('Velero', 'velero.io/plugin-config'),
  foundBy('Argo Workflows', 'workflows.argoproj.io/configmap-type'),
  foundBy('Sealed Secrets', 'sealedsecrets.bitnami.com/sealed-secrets-key'),
  foundBy('Terraform', 'tfstate'),
  foundBy('Jenkins', 'jenkins.io/credentials-type'),
  foundBy('kapp', 'kapp.k14s.io/is-app'),
  foundBy('kubectl apply', 'applyset.kubernetes.io/id'),
  copiedBy('Reflector', 'reflector.v1.k8s.emberstack.com/reflection-allowed'),
  copiedBy('kubernetes-replicator', 'replicator.v1.mittwald.de/replicate-to'),
  copiedBy('kubernetes-replicator', 'replicator.v1.mittwald.de/replicate-to-matching'),
  copiedBy('kubernetes-replicator', 'replicator.v1.mittwald.de/replication-allowed'),
];

export const MANAGED = [
  managedBy('Helm', 'meta.helm.sh/release-name'),
  managedBy('Helm', 'helm.sh/hook'),
  managedBy('Argo CD', 'argocd.argoproj.io/tracking-id'),
  managedBy('Argo CD', 'argocd.argoproj.io/instance'),
  managedBy('Argo CD', 'argocd.argoproj.io/hook'),
  managedBy('Argo CD', SYNC_OPTIONS, hasOption('Prune=false')),
  managedBy('Flux', 'kustomize.toolkit.fluxcd.io/name'),
  managedBy('kapp', 'kapp.k14s.io/identity'),
  managedBy('Config Sync', 'configmanagement.gke.io/managed', is('enabled')),
];

/** These tools set no label of their own, or one that is too common to go by, as Argo CD does before 3.0. */
const FIELD_MANAGERS = [
  { tool: 'Argo CD', pattern: /^argocd-(application-)?controller$/ },
  { tool: 'Terraform', pattern: /^(HashiCorp|Terraform)$/ },
  { tool: 'Pulumi', pattern: /^pulumi-(kubernetes|resource-kubernetes$)/ },
];

/** Each mark works as a label or as an annotation. */
export function valuesOf({ labels, annotations }: Metadata, key: string): readonly string[] {
  if (labels?.[key] === undefined && annotations?.[key] === undefined) return NONE;
  return [labels?.[key], annotations?.[key]].filter((value) => value !== undefined).map(String);
}

function firstOf(marks: readonly Mark[], metadata: Metadata): string | undefined {
  return marks.find(({ key, test }) => valuesOf(metadata, key).some(test?.passes ?? (() => true)))?.says;
}

function managerOf({ managedFields }: Metadata): string | undefined {
  for (const { manager = '' } of managedFields ?? []) {
    const tool = FIELD_MANAGERS.find(({ pattern }) => pattern.test(manager))?.tool;
    if (tool) return `${tool} wrote it (the field manager ${manager}), ${UNLESS_ALLOWED}`;
  }
  return undefined;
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

const KEEP = 'sweeper/keep';

/** `keepuntil` for `sweeper/keep-until`, and for `sweeper.io/Keep_Until` too. */
function plainNameOf(key: string): string | undefined {
  return /^sweeper(?:\.[^/]*)?\/(.*)/i.exec(key)?.[1]?.toLowerCase().replace(/[-_.]/g, '');
}

const KEY_BY_PLAIN_NAME = new Map(
  [KEEP, ...TIMED.map(({ key }) => key)].map((key) => [plainNameOf(key), key]),
);

function keysOf({ labels, annotations }: Metadata): string[] {
  return Object.keys(labels ?? {}).concat(Object.keys(annotations ?? {}));
}

function misspellingIn(metadata: Metadata): string | undefined {
  for (const key of keysOf(metadata)) {
    const meant = KEY_BY_PLAIN_NAME.get(plainNameOf(key));
    if (meant && meant !== key) return `the key ${quoted(key)}, which looks like a misspelling of ${meant}`;
  }
  return undefined;
}

/** A team's own marks, which also count on an owner or a Namespace. */
export function teamMarksOf(metadata: Metadata): Marks {
  const marks: { -readonly [Key in keyof Marks]: Marks[Key] } = {
    keep: valuesOf(metadata, KEEP).some((value) => value !== 'false') || undefined,
    unreadable: misspellingIn(metadata),
  };
  for (const { key, field, parse, example } of TIMED) {
    for (const value of valuesOf(metadata, key)) {
      const seconds = parse(value);
      if (Number.isNaN(seconds)) marks.unreadable = `${key}: ${quoted(value)}, which is not ${example}`;
      else marks[field] = Math.max(seconds, marks[field] ?? 0);
    }
  }
  return marks;
}

function toolMarksOf(metadata: Metadata): Marks {
  // Controllers copy the marks of tools to their dependents, for which they mean nothing.
  if (metadata.ownerReferences?.length) return { protection: firstOf(ALWAYS, metadata) };
  const [certificate, other = certificate] = valuesOf(metadata, CERTIFICATE_KEY);
  const protection = firstOf(WITH_NO_OWNER, metadata);
  const managed = firstOf(MANAGED, metadata) ?? managerOf(metadata);
  if (certificate === other) return { protection, managed, certificate };
  // That one of two Certificates is gone says nothing about the other.
  return { protection: protection ?? foundByText('cert-manager', CERTIFICATE_KEY), managed };
}

/** Most objects have no mark, and so need no memory for one. */
export function unlessEmpty(marks: Marks): Marks | undefined {
  return Object.values<unknown>({ ...marks }).some((value) => value !== undefined) ? marks : undefined;
}

const TOOL_KEYS = new Set([CERTIFICATE_KEY, ...[...WITH_NO_OWNER, ...MANAGED].map(({ key }) => key)]);
const mayBeMark = (key: string): boolean => TOOL_KEYS.has(key) || plainNameOf(key) !== undefined;

export function marksOf(metadata: Metadata): Marks | undefined {
  // Going through the tables would take a third of the time of reading an object.
  if (!keysOf(metadata).some(mayBeMark) && !managerOf(metadata)) return undefined;
  return unlessEmpty({ ...toolMarksOf(metadata), ...teamMarksOf(metadata) });
}
