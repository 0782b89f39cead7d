import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { version } from '../../package.json';
import { startControlPlane } from '../harness/control-plane';
import { commandsIn, shellOptions } from '../harness/manual';
import { buildMessyCluster } from '../harness/messy';
import { object, secret, workload } from '../harness/objects';
import { mustRun, start } from '../harness/processes';
import { findTool } from '../harness/tools';

/** These cannot run inside the tests. `.ci/run`, demo.test.ts and install.test.ts run them. */
const SET_UP = [
  'npm ci && npm run demo',
  'npm test',
  `npm pack && npm install --global ./kubectl-sweeper-${version}.tgz`,
];

// The pages use -A and fixed names, so they need a cluster of their own.
let plane;
let namespaces;
beforeAll(async () => {
  plane = await startControlPlane();
  namespaces = await buildMessyCluster(plane.cluster);
});
afterAll(() => plane?.stop());

test.each(['README.md', 'docs/getting-started.md'])(
  'every command in %s works, installs the CronJob, and deletes nothing',
  async (page) => {
    const { cluster } = plane;
    const options = shellOptions(cluster);
    for (const command of commandsIn(page).filter((each) => !SET_UP.includes(each))) {
      const { code, stderr } = await start(findTool('bash'), ['-c', command], options).ended;
      expect({ command, code, errors: stderr.match(/^error.*/gim) }).toEqual({
        command,
        code: 0,
        errors: null,
      });
    }
    expect(await cluster.get('CronJob', 'ci', 'sweeper')).toBeDefined();
    for (const { all, namespace } of namespaces) expect(await cluster.deletedOf(all, namespace)).toEqual([]);
    await mustRun('helm', ['uninstall', 'sweeper', '-n', 'ci'], options);
  },
);

test('the --from commands in docs/cli.md keep what a CronJob or a custom resource uses, at the level that reads it', async () => {
  const options = shellOptions(plane.cluster);
  const [used, named] = [secret('ci-used'), secret('ci-named')];
  await plane.cluster.store(
    [
      used,
      named,
      workload('CronJob', 'nightly', { uses: used }),
      object('Widget', 'w', { spec: { key: 'ci-named' } }),
    ],
    'ci',
  );
  const commands = commandsIn('docs/cli.md').filter((each) => /--from -|^\w+=/.test(each));
  const script = commands.map((each) =>
    each.includes('--from -') ? `${each} -o json | tr -d '\\n'; echo` : each,
  );
  const reports = (await mustRun(findTool('bash'), ['-eo', 'pipefail', '-c', script.join('\n')], options))
    .trim()
    .split('\n');
  const deletesOf = (text) =>
    JSON.parse(text).objects.filter(({ action, name }) => action === 'delete' && name.startsWith('ci-'));
  expect(reports.map((text) => deletesOf(text).map(({ name }) => name))).toEqual([[], ['ci-named'], []]);
});
