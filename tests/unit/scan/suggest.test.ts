import { expect, test } from '@jest/globals';
import { parseRulesFile } from '../../../src/config/rules-file';
import { suggestionLines } from '../../../src/scan/suggest';
import { suffix, volume } from '../../harness/messy';
import { ago, configMap, job, object, pod, secret, times, workload } from '../../harness/objects';
import { scanOf } from './scan';

async function suggest(objects, options?) {
  const text = (await suggestionLines(await scanOf(objects, options))).join('\n');
  const { file, problems } = parseRulesFile(text, '');
  expect(problems).toEqual([]);
  const comments = text.match(/(?<=^ *#).*/gm).join('');
  return { text, comments, rules: file.rules.filter(({ name }) => name !== 'finished-jobs') };
}

const token = (id, options = {}) => secret(`sg-executor-job-a-${id}`, options);
const user = (uses) => workload('CronJob', 'nightly', { uses });
const naming = ({ metadata }) => object('Gateway', 'shop', { spec: { key: metadata.name } });
const migrations = (options = {}) =>
  times(3, (id) => job(`migrate-${id}`, { age: '9d', completed: '9d', ...options }));

test.each([
  { beside: 'nothing', objects: [token(2)], references: ['jobs'] },
  {
    beside: 'a CronJob that uses one of its Secrets',
    objects: [token(2), user(token(2))],
    references: ['all'],
  },
  {
    beside: 'a CronJob that uses a Secret which is only too young',
    objects: [token(2, { age: '1m' }), user(token(2))],
    references: ['all'],
  },
  {
    beside: 'that CronJob, and a rule that reads CronJobs anyway',
    objects: [token(2), user(token(2)), ...migrations()],
    references: ['all', 'all'],
  },
  {
    beside: 'a custom resource that names one of its Secrets',
    objects: [token(2), naming(token(2))],
    references: [],
  },
])('beside $beside, the references of a preset are $references', async ({ objects, references }) => {
  const { rules, comments } = await suggest([token(1), ...objects]);
  expect(rules.map((rule) => rule.references)).toEqual(references);
  expect(comments.includes('delete Secret/sg-executor-job-a-2 in ci')).toBe(references[0] !== 'jobs');
  expect(comments.includes('rbac.search=cluster')).toBe(references.length === 0);
});

const workflow = (name) =>
  object('Workflow', name, {
    age: '30d',
    labels: { 'workflows.argoproj.io/completed': 'true' },
    status: { phase: 'Succeeded', finishedAt: ago('8d') },
  });
const database = workload('StatefulSet', 'db', { owner: workflow('b') });
const operator = object('Widget', 'operator', { owner: workflow('b') });

test.each([
  {
    owns: 'a running StatefulSet, which a run follows',
    objects: [database, pod('p', { owner: database })],
    stays: true,
  },
  { owns: 'a StatefulSet with no pods', objects: [database], stays: false },
  {
    owns: 'a running pod through a kind that the role lacks',
    objects: [operator, pod('p', { owner: operator })],
    stays: false,
  },
])('where a Workflow owns $owns, the preset stays: $stays', async ({ objects, stays }) => {
  const { rules, text } = await suggest([workflow('a'), workflow('b'), ...objects]);
  expect([rules.length > 0, text.includes('# - preset: argo-workflows')]).toEqual([stays, !stays]);
});

test('a rule for a family is commented out if its delete reaches what only the search keeps', async () => {
  const jobs = migrations();
  const key = secret('key', { owner: jobs[0] });
  const { rules, comments } = await suggest([...jobs, key, naming(key)]);
  expect([rules, comments]).toEqual([[], expect.stringContaining('would delete Job/migrate-0')]);
});

test.each([
  [
    'keep-until',
    object('Widget', 'w', { owner: migrations()[0], annotations: { 'sweeper/keep-until': '2023-01-01' } }),
  ],
  ['ttl', object('Widget', 'w', { owner: migrations()[0], labels: { 'sweeper/ttl': '300d' } })],
])('so is one whose delete reaches what sweeper/%s keeps today', async (_, dependent) => {
  expect((await suggest([...migrations(), dependent])).rules).toEqual([]);
});

test('a run does not fail on an owner that its roles leave out', async () => {
  const [web, operator] = [workload('Deployment', 'web'), object('Widget', 'operator')];
  const beside = (owner) => suggest([token(1), token(2, { owner }), owner]);
  expect((await beside(web)).rules).toMatchObject([{ references: 'all' }]);
  expect(await beside(operator)).toMatchObject({
    rules: [],
    comments: expect.stringContaining('rbac.extraRules'),
  });
  const keys = times(3, (id) => secret(`key-${id}`, { owner: id === 0 ? operator : undefined }));
  expect((await suggest([...keys, operator])).rules[0].when.source).toBe(
    '!has(object.metadata.ownerReferences)',
  );
});

test('no rule that reports selects what the file deletes', async () => {
  const jobs = migrations();
  const keys = times(3, (id) => secret(`key-${id}`, { owner: id === 0 ? jobs[0] : undefined }));
  const { rules, comments } = await suggest([...jobs, ...keys]);
  expect(rules.map(({ action }) => action)).toEqual(['delete']);
  expect(comments).toMatch(/^(?!.*only report).*would also select Secret\/key-0/);
});

test('no rule is suggested that would select a pod which a preset keeps', async () => {
  const kept = { labels: { 'io.drone': 'true' }, annotations: { 'io.drone.protected': 'true' } };
  const objects = [{}, {}, kept].map((options, index) => pod(`step-${index}`, { ended: '2h', ...options }));
  expect(await suggest(objects)).toMatchObject({
    rules: [],
    comments: expect.stringContaining('a preset keeps'),
  });
});

test.each([
  ['a family of one', [job('migrate-1', { completed: '2h' })], 'it is the only one'],
  ['bound claims', times(3, (id) => volume(`home-${id}`, '1Gi')), 'only the owner of the data'],
])('%s gets a comment, and no rule', async (_, objects, says) => {
  const { rules, text, comments } = await suggest(objects);
  expect([rules, comments]).toEqual([[], expect.stringContaining(says)]);
  expect(text).not.toContain('deleteBoundClaims');
});

test.each([
  [undefined, 86_400],
  [2 * 86_400, 2 * 86_400],
])('equal families are one rule, which with --min-age %s waits %d s', async (minAge, waits) => {
  const namespaces = times(12, (id) => `team-${id + 10}`);
  const objects = namespaces.flatMap((namespace) => migrations({ namespace, incarnation: namespace }));
  expect((await suggest(objects, { minAge })).rules).toMatchObject([
    { name: 'migrate-jobs', namespaces, minAge: waits },
  ]);
});

test('--min-age goes into a preset whose own ages it raises', async () => {
  const { text } = await suggest([token(1, { age: '3d' })], { minAge: 86_400 });
  expect(text).toContain('- preset: sourcegraph\n    minAge: 1d');
});

test('ttl is suggested with a grace period, and says that it deletes', async () => {
  const { rules, comments } = await suggest([secret('a', { labels: { 'sweeper/ttl': '1h' } })]);
  expect(rules.map(({ preset, grace }) => [preset, grace])).toEqual(times(3, () => [['ttl', 7 * 86_400]]));
  expect(comments).toContain('It deletes them');
});

const generated = [...'bcdf'].map((hash) => configMap(`api-${hash.repeat(10)}`, { age: '30d' }));

test('a preset that needs `complete` is commented out, with the value that it needs', async () => {
  const { rules, text, comments } = await suggest(generated);
  expect(rules.filter(({ preset }) => preset)).toEqual([]);
  expect(text).toContain('  # - preset: kustomize\n  #   action: report');
  expect(comments).toContain('rbac.search=cluster');
});

test('a preset that fits a few names of a large family is left out', async () => {
  const random = times(20, (id) => configMap(`api-z${suffix(id, 9)}`, { age: '30d' }));
  expect((await scanOf([...generated, ...random])).presets).toMatchObject([
    { name: 'kustomize', byChance: true },
  ]);
  expect((await suggest([...generated, ...random])).text).not.toContain('kustomize');
});
