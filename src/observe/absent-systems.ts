import type { Rule } from '../config/rule';
import { describeFailure, type Notes } from '../text/notes';
import type { Cluster } from './cluster';

/** A preset for pods would select nothing where its system is not installed, and look as if all were well. */
export async function warnOfAbsentSystems(
  rules: readonly Rule[],
  cluster: Cluster,
  notes: Notes,
): Promise<void> {
  for (const { preset, allowOwners } of rules) {
    if (!preset || allowOwners.length === 0) continue;
    try {
      if ((await Promise.all(allowOwners.map(cluster.findKinds))).flat().length > 0) continue;
      const cause = `the preset ${preset} is for a system that is not installed here`;
      notes.warn(
        `the cluster does not serve ${allowOwners.join(' or ')}: ${cause}, so check --context or drop the preset`,
      );
    } catch (error) {
      notes.warn(describeFailure(`tell whether the system of the preset ${preset} is installed`, error));
    }
  }
}
