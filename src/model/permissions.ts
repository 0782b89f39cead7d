import {
  CRON_JOB,
  DAEMON_SET,
  DEPLOYMENT,
  distinctKinds,
  EVENT,
  includesKind,
  isCustom,
  type Kind,
  REPLICA_SET,
  STATEFUL_SET,
} from '../kube/kinds';
import { OPERATIONS } from './operations';
import { kindsReadFor, READ_CAUSES, type ReadCause, resourceOf } from './resources';
import type { Rule } from './rule';

export interface Permission {
  verb: 'get' | 'list' | 'create' | 'patch' | 'delete';
  kind: Kind;
  /** The run goes on without it. */
  optional?: boolean;
}

export const EVENT_PERMISSION: Permission = { verb: 'create', kind: EVENT };

/** Where `rbac --search` grants `list` on everything. */
export const SEARCH_PLACES = ['namespaces', 'cluster'] as const;
export type SearchPlace = (typeof SEARCH_PLACES)[number];

/** The built-in kinds that can be between a custom resource and its pods. */
export const LINK_KINDS: readonly Kind[] = [REPLICA_SET, DEPLOYMENT, STATEFUL_SET, DAEMON_SET, CRON_JOB];

const HAS_CAUSE: Record<ReadCause, (rule: Rule) => boolean> = {
  always: () => true,
  toDelete: ({ action }) => action === 'delete',
  withDeployments: ({ kinds }) => includesKind(kinds, DEPLOYMENT),
  withReferences: ({ references }) => references !== 'jobs',
  withBackup: ({ action, backup }) => action === 'delete' && backup === true,
};

function kindsFor(rules: readonly Rule[], causes: readonly ReadCause[]): Kind[] {
  const holding = causes.filter((cause) => rules.some(HAS_CAUSE[cause]));
  return distinctKinds([...rules.flatMap(({ kinds }) => kinds), ...holding.flatMap(kindsReadFor)]);
}

/** Every kind that a run lists, if the account may. */
export function kindsToRead(rules: readonly Rule[]): Kind[] {
  return kindsFor(rules, READ_CAUSES);
}

/** The kinds that are read only because `references` is not `jobs`. */
export function kindsOnlyForReferences(rules: readonly Rule[]): Kind[] {
  const anyway = kindsFor(
    rules,
    READ_CAUSES.filter((cause) => cause !== 'withReferences'),
  );
  return kindsToRead(rules).filter((kind) => !includesKind(anyway, kind));
}

export function readPermissions(rules: readonly Rule[]): Permission[] {
  const lenient = rules.some(({ references }) => references === 'complete')
    ? []
    : kindsOnlyForReferences(rules);
  return kindsToRead(rules).map((kind) => ({
    verb: 'list',
    kind,
    optional: resourceOf(kind).optional && includesKind(lenient, kind),
  }));
}

/** To follow a pod's owners up to a custom resource. Released Roles lack these, so no run requires them. */
export function linkPermissions(rules: readonly Rule[]): Permission[] {
  const deletesCustom = rules.some(({ action, kinds }) => action === 'delete' && kinds.some(isCustom));
  return deletesCustom ? LINK_KINDS.map((kind) => ({ verb: 'get', kind, optional: true })) : [];
}

export function writePermissions(rules: readonly Rule[]): Permission[] {
  const verbsOf = ({ action, grace }: Rule): unknown[] => [
    OPERATIONS[action].verb,
    grace && OPERATIONS.mark.verb,
  ];
  return (['delete', 'patch'] as const).flatMap((verb) => {
    const needing = rules.filter((rule) => verbsOf(rule).includes(verb));
    return distinctKinds(needing.flatMap(({ kinds }) => kinds)).map((kind) => ({ verb, kind }));
  });
}
