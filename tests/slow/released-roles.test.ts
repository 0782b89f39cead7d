import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { sharedCluster } from '../harness/cluster';
import { SEARCH_KINDS } from '../harness/helm';
import { INCIDENTS } from '../harness/incidents';
import { claim, job, labelsOf, secret } from '../harness/objects';
import { ROOT } from '../harness/paths';
import { withAction } from '../harness/sweeper';
import { asAdmin, userWithRoles } from '../e2e/runs';

/** What each release printed for `rbac -n ci` with `--preset NAME`, and with `--prefix job-`. Never edit these. */
const FOLDER = join(ROOT, 'tests/fixtures/released-roles');

const cluster = sharedCluster();
const leftovers = [
  job('job-1', { completed: '2h' }),
  secret('job-1-token'),
  claim('job-1-cache', { bound: true }),
];
const OF_PREFIX = { all: leftovers, delete: leftovers, nudge: [], report: [] };

describe.each(readdirSync(FOLDER))('the roles that release %s printed', (release) => {
  const names = readdirSync(join(FOLDER, release)).map((file) => basename(file, '.yaml'));

  test.each(names)('for %s still sweep under --strict', async (name) => {
    const [incident, flags] =
      name === 'prefix' ? [OF_PREFIX, '--prefix job-'] : [INCIDENTS[name], `--preset ${name}`];
    const namespace = await cluster.namespace(incident.all);
    const roles = readFileSync(join(FOLDER, release, `${name}.yaml`), 'utf8');
    const user = await userWithRoles(roles.replaceAll(/ ci$/gm, ` ${namespace}`), namespace);
    // That ClusterRole names the custom kinds of its day, and the test cluster may have more now.
    if (roles.includes('sweeper-search')) await cluster.grant(undefined, { list: SEARCH_KINDS.join() }, user);

    const { code, report } = await asAdmin(`run ${flags} -n ${namespace} --as ${user} --strict -o json`);

    expect([code, report.warnings, report.errors]).toEqual([0, [], []]);
    for (const action of ['delete', 'nudge', 'report'])
      expect(withAction(report, action)).toEqual(labelsOf(incident[action]));
    expect(await cluster.deletedOf(incident.all, namespace)).toEqual(labelsOf(incident.delete));
  });
});
