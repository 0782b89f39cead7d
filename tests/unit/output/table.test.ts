import { expect, test } from '@jest/globals';
import { layoutOf } from '../../../src/output/layout';
import { tableLines } from '../../../src/output/table';
import { claim, job, pod, secret, times } from '../../harness/objects';
import { dryRun } from './dry-run';

const PIPE = { isTTY: false, columns: 0 };
const RULES = [{ name: 'prefix', prefix: 'job-', maxRuntime: '30m' }];

async function table(objects, { verbose = false, stream = PIPE, env = {}, rules = RULES as any } = {}) {
  return [...tableLines(await dryRun(objects, rules), layoutOf(stream, env), verbose)];
}
const namesIn = (lines) => lines.flatMap((line) => /^ {2}(job-\S+)/.exec(line)?.[1] ?? []).sort();

test('it opens with what was looked at, gives reasons, and ends with counts', async () => {
  const failed = job('job-1', { failed: '2h' });
  const objects = [
    failed,
    pod('job-1-x', { owner: failed, phase: 'Failed', ended: '2h', reason: 'OOMKilled' }),
    ...times(699, (index) => secret(`job-${index + 100}`, { age: `${index + 2}h` })),
    secret('job-young', { age: '1m' }),
    claim('job-held', { deleting: '2h', finalizers: ['example.com/hold'] }),
  ];
  expect((await table(objects)).join('\n')).toBe(`file        dump.yaml
namespaces  ci
objects     703 read, 702 selected

Would delete: 699 Secrets, orphaned (not used by any remaining object)
  job-*  699 objects, rule prefix
      such as job-798, idle 29 days

Would delete: 1 Job, finished
  job-1  idle 2 hours, rule prefix
      failed 2 hours ago (OOMKilled)
      also deletes 1 Pod

Kept: 1 PVC, terminating
  job-held  idle 3 hours, rule prefix
      deleted 2 hours ago, held by example.com/hold

OUTCOME         KIND    REASON       COUNT
would delete    Job     finished         1
would delete    Secret  orphaned       699
kept            PVC     terminating      1
kept            Secret  too-young        1
with its owner  Pod     -                1

rule        prefix: delete Job, Secret, PVC named job-* after 1h idle

Dry run: nothing was written. --verbose lists every object and its reasons.`);
});

test.each([
  [40, 40],
  [41, 1],
])('%d objects of one family have %d rows', async (count, rows) => {
  expect(namesIn(await table(times(count, (id) => secret(`job-${id}`))))).toHaveLength(rows);
});

test('a long table has a row for each rule, namespace, reason and family, with Secrets and PVCs first', async () => {
  const family = (build, stem, options = {}) => times(10, (id) => build(`${stem}-${id}`, options));
  const lines = await table(
    [
      ...family(job, 'job-done', { completed: '2h' }),
      ...family(job, 'job-lost', { status: { failed: 1 } }),
      ...family(secret, 'job-key'),
      ...family(secret, 'job-key', { namespace: 'other', incarnation: 'other' }),
      ...family(secret, 'job-token'),
      ...family(claim, 'tmp'),
    ],
    { rules: [...RULES, { name: 'risky', prefix: 'tmp-' }] },
  );
  expect(lines.filter((line) => /^ {2}\S/.test(line)).map((line) => line.trim().replace(/ +/g, ' '))).toEqual(
    [
      'ci/tmp-* 10 objects, rule risky',
      'ci/job-key-* 10 objects, rule prefix',
      'ci/job-token-* 10 objects, rule prefix',
      'other/job-key-* 10 objects, rule prefix',
      'ci/job-lost-* 10 objects, rule prefix',
      'ci/job-done-* 10 objects, rule prefix',
    ],
  );
});

test('with too many rows, each rule still has an example, and the rest are counted', async () => {
  const rules = times(120, (id) => ({ name: `r${id}`, prefix: `r${id}-`, kinds: ['secrets'] }));
  const crowd = times(200, (id) => secret('r0-key', { namespace: `n${id}`, incarnation: `${id}` }));
  const text = (await table([...crowd, ...times(120, (id) => secret(`r${id}-only`))], { rules })).join('\n');
  expect(rules.filter(({ prefix }) => !text.includes(`${prefix}only`))).toEqual([]);
  expect(text).toMatch(/r0: Secret\/r0-key in n0 and 199 more/);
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

test('when nothing is selected, it says so', async () => {
  expect((await table([secret('tls')])).at(-2)).toMatch(/^Nothing is selected/);
});

test.each([
  { where: 'on a terminal', stream: { isTTY: true, columns: 80 }, env: {}, coloured: true },
  { where: 'in a pipe', stream: PIPE, env: {}, coloured: false },
  { where: 'under NO_COLOR', stream: { isTTY: true, columns: 80 }, env: { NO_COLOR: '1' }, coloured: false },
])('coloured $where: $coloured', async ({ coloured, ...options }) => {
  expect((await table([secret('job-1')], options)).join().includes('\u001b[')).toBe(coloured);
});

test('it names what is deleted with a Job, does not group that row with the others, and does not count it as kept', async () => {
  const jobs = times(50, (id) => job(`job-${id}`, { age: '9d', completed: `${id + 3}h` }));
  const owned = [secret('db-key', { owner: jobs[0] }), secret('job-young', { owner: jobs[0], age: '1m' })];
  const text = (await table([...jobs, ...owned])).join('\n');
  expect(text).toContain('also deletes 2 Secrets: Secret/db-key, Secret/job-young');
  expect(text).toMatch(/with its owner +Secret +- +2/);
  expect(text).not.toMatch(/kept/i);
});
