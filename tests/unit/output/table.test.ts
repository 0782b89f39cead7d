import { expect, test } from '@jest/globals';
import { resolveRules } from '../../../src/config/resolve-kinds';
import { loadSettings } from '../../../src/config/settings';
import { plan } from '../../../src/decide/plan';
import { Dump } from '../../../src/read/dump';
import { layoutOf } from '../../../src/output/layout';
import { commonestPrefixes } from '../../../src/output/prefixes';
import { conclude } from '../../../src/output/findings';
import { emptyReport } from '../../../src/output/report';
import { Problems } from '../../../src/util/problems';
import { tableLines } from '../../../src/output/table';
import { claim, job, NOW, pod, secret, times } from '../../harness/objects';

const PIPE = { isTTY: false, columns: 0 };

async function table(objects, { verbose = false, stream = PIPE, env = {} } = {}) {
  const settings = await loadSettings({
    flags: { prefix: ['job-'], namespace: ['ci'], maxRuntime: ['30m'] },
    extraArgs: [],
    env: {},
    clock: () => 0,
  });
  const report = emptyReport(new Problems(), true);
  const placed = objects.map((each) => ({ ...each, metadata: { ...each.metadata, namespace: 'ci' } }));
  const source = new Dump(placed, {
    file: 'dump.yaml',
    scope: settings.scope,
    problems: report.problems,
    now: NOW,
    checkpoint: async () => {},
  });
  const rules = await resolveRules(settings.rules, source.findKinds);
  const { snapshots, selection, complete } = await source.read(rules);
  const found = {
    rules,
    read: objects.length,
    plans: await complete(plan(snapshots, selection)),
    prefixesSeen: commonestPrefixes(snapshots, rules),
  };
  Object.assign(report, found, { origin: source.origin, scope: source.scope });
  conclude(report);
  return [...tableLines(report, layoutOf(stream, env), verbose)];
}
const namesIn = (lines) => lines.flatMap((line) => /^ {2}(job-\S+)/.exec(line)?.[1] ?? []).sort();

test('it opens with what was looked at, gives reasons, and ends with counts', async () => {
  const failed = job('job-1', { failed: '2h' });
  const objects = [
    failed,
    pod('job-1-x', { owner: failed, phase: 'Failed', ended: '2h', reason: 'OOMKilled' }),
    ...times(699, (index) => secret(`job-a${index}`, { age: `${index + 2}h` })),
    secret('job-young', { age: '1m' }),
    claim('job-held', { deleting: '2h', finalizers: ['example.com/hold'] }),
  ];
  expect((await table(objects)).join('\n')).toBe(`file        dump.yaml
namespaces  ci
rules       prefix: delete Job, Secret, PVC named job-* after 1h idle
objects     703 read, 702 selected

Would delete: 1 Job, finished
  job-1  idle 2 hours
      failed 2 hours ago (OOMKilled)
      takes along 1 Pod

Would delete: 699 Secrets, orphaned (not used by any remaining object)
  job-a698  idle 29 days
  job-a697  idle 29 days
  job-a696  idle 29 days
  … and 696 more like these

Kept: 1 PVC, terminating
  job-held  idle 3 hours
      deleted 2 hours ago, held by example.com/hold

OUTCOME         KIND    REASON       COUNT
would delete    Job     finished         1
would delete    Secret  orphaned       699
kept            PVC     terminating      1
kept            Secret  too-young        1
with its owner  Pod     -                1

Dry run: nothing was written. --verbose lists every object and its reasons.`);
});

test('it never folds a PVC, an unfinished Job, or a row that is unlike the others', async () => {
  const notable = [
    ...times(20, (id) => [claim(`job-claim${id}`), job(`job-lost${id}`, { status: { failed: 1 } })]),
    job('job-odd', { failed: '2h' }),
  ];
  const lines = await table([
    ...notable,
    ...times(20, (id) => job(`job-done${id}`, { age: '9d', completed: `${id + 3}h` })),
  ]);
  expect(namesIn(lines)).toEqual(
    [...notable.map(({ metadata }) => metadata.name), 'job-done17', 'job-done18', 'job-done19'].sort(),
  );
});

test('--verbose lists every selected object, kept or not', async () => {
  const objects = times(40, (id) => secret(`job-${id}`, { age: id % 2 ? '1m' : '2h' }));
  expect(namesIn(await table(objects, { verbose: true }))).toEqual(
    objects.map(({ metadata }) => metadata.name).sort(),
  );
});

test('it fits 80 columns, and only a name that is longer by itself exceeds them', async () => {
  const objects = [10, 60, 74, 200].map((length) => secret(`job-${'x'.repeat(length)}`));
  const lines = await table(
    [...objects, ...times(4, (id) => pod(`pod-${id}-${'y'.repeat(50)}`, { uses: objects[0] }))],
    { verbose: true },
  );
  expect(namesIn(lines)).toEqual(objects.map(({ metadata }) => metadata.name));
  expect(lines.filter((line) => line.length > 80)).toEqual([`  ${objects[3].metadata.name}`]);
});

test('when nothing is selected, it says what it looked for and what it saw', async () => {
  const objects = [
    ...times(12, (id) => secret(`ci-build-${id}-token`)),
    ...['abcde', 'fghij'].map((id) => job(`runner-${id}`)),
    secret('tls'),
    pod('pod-1'),
  ];
  expect((await table(objects)).slice(5, 9)).toEqual([
    'Nothing is selected. Looked in ci for: Job, Secret, PVC named job-*.',
    'The most common prefixes there are:',
    '      12  ci-build-',
    '       2  runner-',
  ]);
});

test.each([
  { where: 'on a terminal', stream: { isTTY: true, columns: 80 }, env: {}, coloured: true },
  { where: 'in a pipe', stream: PIPE, env: {}, coloured: false },
  { where: 'under NO_COLOR', stream: { isTTY: true, columns: 80 }, env: { NO_COLOR: '1' }, coloured: false },
])('coloured $where: $coloured', async ({ coloured, ...options }) => {
  expect((await table([secret('job-1')], options)).join().includes('\u001b[')).toBe(coloured);
});

test('it names what is deleted with a Job, does not fold that row, and does not count it as kept', async () => {
  const jobs = times(20, (id) => job(`job-${id}`, { age: '9d', completed: `${id + 3}h` }));
  const owned = [secret('db-key', { owner: jobs[0] }), secret('job-young', { owner: jobs[0], age: '1m' })];
  const text = (await table([...jobs, ...owned])).join('\n');
  expect(text).toContain('takes along 2 Secrets: Secret/db-key, Secret/job-young');
  expect(text).toMatch(/with its owner +Secret +- +2/);
  expect(text).not.toMatch(/kept/i);
});
