import type { Scope } from '../config/scope';
import type { Kind } from '../kube/kinds';
import type { ObjectFacts } from '../model/snapshot';
import type { Origin, Survey } from '../read/source';
import { type Cost, weightOf } from './cost';
import type { MarkedFamily } from './marked';
import type { Preset } from './rules';
import type { Status } from './state';
import type { Totals } from './totals';

/** What a preset's dry run would do. The cost includes what its deletes take along. */
export interface PresetFit extends Preset, Cost {
  delete: number;
  report: number;
  nudge: number;
  /** So far, it fits only a few names of larger families. */
  byChance: boolean;
}

export interface Family extends Status, Cost {
  readonly namespace: string;
  readonly kind: Kind;
  readonly pattern: string;
  readonly members: readonly ObjectFacts[];
  /** What its members own and would take along, such as a Job's pods. The cost includes it. */
  readonly dependents: number;
  readonly oldestSeconds: number;
}

export type NamedTotals = Totals & { name: string };

/** What a scan found. Each list has its costliest entry first. */
export interface Scan {
  readonly origin: Origin;
  readonly scope: Scope;
  readonly minAge: number;
  readonly survey: Survey;
  /** A read failed, so there may be more. */
  readonly hasFailed: boolean;
  /** Some kinds were not read, which is no error. */
  readonly isPartial: boolean;
  readonly totals: Totals;
  readonly presets: readonly PresetFit[];
  readonly families: readonly Family[];
  readonly marked: readonly MarkedFamily[];
  readonly namespaces: readonly NamedTotals[];
  /** The totals for each value of a label of the namespaces. */
  readonly groups?: { label: string; totals: readonly NamedTotals[] };
  /** Finished Jobs and pods that a preset recognises and keeps. No suggested rule may select one. */
  readonly keptByPresets: readonly ObjectFacts[];
}

export function objectsOfFit(fit: PresetFit): number {
  return fit.delete + fit.report + fit.nudge;
}

export const weightOfFit = (fit: PresetFit): number => weightOf(fit, objectsOfFit(fit));
export const weightOfFamily = (family: Family): number =>
  weightOf(family, family.members.length + family.dependents);
