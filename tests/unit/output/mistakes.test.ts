import { expect, test } from '@jest/globals';
import { configMap, job, object, secret, times } from '../../harness/objects';
import { rulesOf } from '../decide/sweep';
import { dryRun } from './dry-run';

const noticesOf = async (objects, rules) => [...(await dryRun(objects, rules)).problems.notices];

test.each<any>([
  {
    rule: { prefix: 'jb-' },
    objects: [...times(12, (id) => secret(`ci-build-${id}-token`)), job('runner-abcde'), job('runner-fghij')],
    says: 'It looks for Job, Secret, PVC named jb-*. The most common prefixes there are ci-build- (12), runner- (2).',
  },
  {
    rule: { selector: 'owner=helm', kinds: 'secrets' },
    objects: [secret('a', { type: 'helm.sh/release.v1', labels: { owner: 'helm' } })],
    says: "It looks for Secret labelled owner=helm. It fits only what no rule can select, because it is a Helm release's record.",
  },
  {
    rule: { prefix: 'a', kinds: 'secrets', namespaces: 'team-*' },
    objects: [secret('a')],
    says: "It looks for Secret named a* in team-*. The run read nothing in the rule's namespaces.",
  },
])('a rule that selects nothing says: $says', async ({ rule, objects, says }) => {
  expect(await noticesOf(objects, [rule])).toEqual([`the rule rule-1 selects nothing. ${says}`]);
});

test('a preset counts as a whole, and a rule that only comes second still selects', async () => {
  const objects = [secret('a', { labels: { 'sweeper/ttl': '1h' } })];
  const notices = await noticesOf(objects, [{ preset: 'ttl' }, { prefix: 'a' }, { preset: 'gitlab' }]);
  expect(notices).toEqual([expect.stringMatching(/^the preset gitlab selects nothing/)]);
});

const widgets = [
  object('Widget', 'run-1', {
    labels: { team: 'a' },
    status: { phase: 'Running', steps: [{ state: 'ok' }] },
  }),
  object('Widget', 'run-2', { status: { phase: 'Failed', phases: [] } }),
];

test.each([
  [
    "object.?staus.?phase.orValue('') != 'Running'",
    'object.staus, which no selected object has: did you mean status?',
  ],
  ['has(object.metadata.nmae)', 'did you mean name?'],
  ['!has(object.Status)', 'object.Status, which'],
  ["!('staus' in object)", 'object.staus, which'],
  ["object.metadata.?labels[?'tem'].hasValue()", 'object.metadata.labels.tem, which'],
  [
    "object.status.?steps.orValue([]).all(s, s.?stat.orValue('') == '')",
    'object.status.steps[…].stat, which',
  ],
  ['cel.bind(s, object.status, !has(s.pahse))', 'object.status.pahse, which'],
])('`%s` gives a notice', async (when, says) => {
  expect(await noticesOf(widgets, [{ kinds: 'widgets', prefix: 'run-', when }])).toEqual([
    expect.stringContaining(says),
  ]);
});

test.each([
  "object.status.phase == 'Failed'",
  'has(object.status.phases)',
  'has(object.metadata.deletionTimestamp)',
  'has(object.status.finishedAt)',
  "[{'a': 1}].all(object, !has(object.staus))",
])('`%s` gives none', async (when) => {
  expect(await noticesOf(widgets, [{ kinds: 'widgets', prefix: 'run-', when }])).toEqual([]);
});

test.each<any>([
  [{ preset: 'ttl', selector: 'team=c' }, /its selector replaces .* add sweeper\/ttl to the selector/],
  [{ preset: 'sourcegraph', prefix: 'job-' }, /its prefix replaces .* job- in place of sg-executor-job-/],
  [{ preset: 'ttl', selector: 'team=c,sweeper/ttl' }, /^$/],
  [{ preset: 'ttl', prefix: 'a' }, /^$/],
  [{ preset: 'sourcegraph', prefix: 'sg-executor-job-batches-', selector: 'team=c' }, /^$/],
])('the notices of %j match %s', async (entry, pattern) => {
  expect((await rulesOf([entry])).flatMap(({ notices }) => notices).join()).toMatch(pattern);
});

test('with another selector, the ttl preset still deletes only what has its label', async () => {
  const objects = [{ team: 'c' }, { team: 'c', 'sweeper/ttl': '1h' }].flatMap((labels, id) => [
    secret(`key-${id}`, { labels }),
    job(`job-${id}`, { labels, completed: '2h' }),
    object('Pod', `pod-${id}`, { labels, status: { phase: 'Failed' } }),
  ]);
  const { entries } = await dryRun(objects, [{ preset: 'ttl', selector: 'team=c' }]);
  const deleted = entries.filter(({ action }) => action === 'delete').map((each) => each.object.name);
  expect(deleted.sort()).toEqual(['job-1', 'key-1', 'pod-1']);
});

const expecting = (action) => ({ annotations: { 'sweeper/expect': action } });
const work = job('ci-work', { completed: '2h' });

test.each<any>([
  [secret('ci-1', expecting('delete')), undefined],
  [secret('other', expecting('keep')), undefined],
  [configMap('other', { owner: work, ...expecting('delete') }), undefined],
  [
    secret('ci-1', expecting('keep')),
    'Secret/ci-1 in ci expects keep, but the plan has delete (rule rule-1, orphaned',
  ],
  [secret('other', { labels: { 'sweeper/expect': 'delete' } }), 'but the plan has keep (no rule selects it)'],
  [secret('ci-1', { age: '1m', owner: work, ...expecting('keep') }), 'deleted with its owner Job/ci-work'],
  [secret('ci-1', expecting('deleted')), 'which is no action: did you mean delete?'],
])('the expectation %# fails with %s', async (one, error) => {
  const { problems } = await dryRun([work, one], [{ prefix: 'ci-' }]);
  expect([...problems.errors]).toEqual(error ? [expect.stringContaining(error)] : []);
  expect([...problems.notices]).toEqual([`sweeper/expect: ${error ? 0 : 1} of 1 expectation met`]);
});

test.each<any>([
  [
    { allowOwners: 'Widgit' },
    ['allowOwners has Widgit, and the run found no such kind: did you mean Widget.'],
  ],
  [{ allowOwners: 'Widget.exmple.com' }, ['did you mean Widget.']],
  [{ allowNamedBy: 'Widgit' }, ['allowNamedBy has Widgit']],
  [{ allowOwners: ['Widget', 'Pipeline'] }, []],
])('a kind in %j gives the notices %j', async (keys, expected) => {
  const owner = object('Widget', 'w', { spec: { key: 'ci-2' } });
  const notices = await noticesOf(
    [owner, secret('ci-1', { owner }), secret('ci-2')],
    [{ prefix: 'ci-', ...keys }],
  );
  expect(notices.filter((each) => each.startsWith('rule '))).toEqual(
    expected.map((text) => expect.stringContaining(text)),
  );
});
