import type { Scope } from '../config/scope';
import type { Kind } from '../kube/kinds';
import type { ObjectFacts } from '../model/snapshot';
import type { Origin } from '../read/source';
import type { Cost } from './cost';
import type { MarkedFamily } from './marked';
import type { Status } from './state';

/** What a preset's dry run would do. The cost includes what its deletes take along. */
export interface PresetFit extends Cost {
  readonly name: string;
  readonly minAge?: number;
  delete: number;
  report: number;
  nudge: number;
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

/** Each object counts once, however many presets would act on it. */
export interface Totals extends Cost {
  read: number;
  leftOver: number;
}

/** What a scan found. Each list has its costliest entry first. */
export interface Scan {
  readonly origin: Origin;
  readonly scope: Scope;
  readonly minAge: number;
  readonly totals: Totals;
  readonly presets: readonly PresetFit[];
  readonly families: readonly Family[];
  readonly marked: readonly MarkedFamily[];
  readonly namespaces: readonly (Totals & { name: string })[];
  /** Finished Jobs and pods that a preset recognises and keeps. No suggested rule may select one. */
  readonly keptByPresets: readonly ObjectFacts[];
}
