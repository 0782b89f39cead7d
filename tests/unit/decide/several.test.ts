import { expect, test } from '@jest/globals';
import { ago, claim, configMap, job, object, pod, secret, times } from '../../harness/objects';
import { byLabel, outcomeOf, sweep } from './sweep';

/** A guard must hold if one of several rules, owners or marks asks for it, and not only if all do. */

const done = (name, options = {}) => job(name, { completed: '2h', ...options });
const work = done('ci-1');
const keep = { labels: { 'sweeper/keep': 'true' } };
const ttl = (value) => ({ labels: { 'sweeper/ttl': value } });
const [a, b] = [object('Widget', 'a'), object('Widget', 'b')];
const keptOwner = object('Widget', 'kept', keep);
const link = object('Widget', 'link', { owner: work });
const [plain, patient] = [
  configMap('plain', { owner: work }),
  configMap('patient', { owner: work, ...ttl('150m') }),
];
const never = { prefix: 'ci-', when: 'false' };
const ownerless = { prefix: 'ci-', kinds: ['jobs'], when: 'size(owners) < 2', allowOwners: ['Widget'] };

test.each<any>([
  {
    name: 'keep-until on the object, beside a namespace with another mark',
    objects: [
      secret('ci-1', { annotations: { 'sweeper/keep-until': '2099-01-01' } }),
      object('Namespace', 'ci', ttl('1m')),
    ],
    is: 'keep: protected',
  },
  {
    name: 'the keep label of an owner that only one of the rules of a user allows',
    objects: [
      secret('ci-1'),
      pod('ci-user', { ended: '2h', owner: keptOwner, uses: secret('ci-1') }),
      keptOwner,
    ],
    rules: [
      { prefix: 'ci-', kinds: ['secrets'] },
      { prefix: 'ci-', kinds: ['pods'], when: 'true', allowOwners: ['Widget'], keepLast: 1 },
      { ...never, kinds: ['pods'] },
    ],
    unrelated: [pod('ci-newer', { age: '150m', ended: '2h', owner: keptOwner })],
    is: 'keep: in-use',
  },
  {
    name: 'the ttl of one of two owners of a dependent',
    objects: [work, plain, patient, secret('key', { age: '1h', owner: [plain, patient] })],
    rules: [{ prefix: 'ci-' }, { prefix: 'key', kinds: ['secrets'], allowOwners: ['ConfigMap'] }],
    is: 'keep: owns-kept',
  },
  {
    name: 'a dependent whose ttl ends in this second',
    objects: [work, secret('key', { owner: work, ...ttl('3h') })],
    is: 'keep: owns-kept',
  },
  {
    name: 'a dependent that one object uses and another names',
    objects: [
      work,
      secret('token', { owner: work }),
      pod('finished', { ended: '2h', uses: secret('token') }),
      pod('reader', { spec: { containers: [{ name: 'main', args: ['token'] }] } }),
    ],
    is: 'keep: owns-kept',
  },
  {
    name: 'a running pod with a custom owner among others',
    objects: [work, link, configMap('other'), pod('worker', { owner: [configMap('other'), link] })],
    is: 'keep: owns-kept',
  },
  {
    name: 'a running pod below a custom owner, beside a Job that stays',
    objects: [work, job('ci-2'), link, pod('worker', { owner: link })],
    is: 'keep: owns-kept',
  },
  {
    name: 'keepLast in one of two rules',
    objects: [work],
    rules: [never, { prefix: 'ci-', keepLast: 1 }],
    is: 'keep: recent',
  },
  {
    name: 'keepLast with a condition on owners, in one of two rules',
    objects: [done('ci-1', { owner: a }), a],
    rules: [never, { ...ownerless, keepLast: 1 }],
    is: 'keep: recent',
  },
  {
    name: 'keepLast where one of the fields of a series is missing',
    objects: [done('ci-1', { age: '4h', labels: { app: 'x' } }), done('ci-2', { labels: { app: 'x' } })],
    rule: { keepLast: 1, keepLastBy: ['metadata.labels.app', 'metadata.labels.team'] },
    is: 'keep: recent',
  },
  {
    name: 'keepLast where the field of a series is null',
    objects: ['ci-1', 'ci-2'].map((name) => done(name, { spec: { team: null } })),
    rule: { keepLast: 1, keepLastBy: ['spec.team'] },
    is: 'keep: recent',
  },
  {
    name: 'keepLast where the field of a series differs',
    objects: ['ci-1', 'ci-2'].map((name) => done(name, { labels: { app: name } })),
    rule: { keepLast: 1, keepLastBy: ['metadata.labels.app'] },
    is: 'keep: recent',
  },
  {
    name: 'an owner that cannot be read, though a later rule would not ask for it',
    objects: [done('ci-1', { owner: [a, b] }), a, b],
    rules: [
      { ...ownerless, when: 'size(owners) == 2', minAge: '30d' },
      { prefix: 'ci-', allowOwners: ['Widget'] },
    ],
    forbidden: [b],
    is: 'keep: owner-unknown, too-young',
  },
  {
    name: 'a finished pod that was written lately, below a Job that is abandoned',
    objects: [job('ci-1'), pod('worker', { owner: job('ci-1'), started: '5m' })],
    rule: { kinds: ['jobs'], abandoned: 'true' },
    is: 'keep: too-young',
  },
  {
    name: 'a Pending pod that was written lately, where no rule finds it abandoned',
    objects: [pod('ci-1', { phase: 'Pending', written: '5m' })],
    rule: { kinds: ['pods'], when: 'true' },
    is: 'keep: active-pod, too-young',
  },
  {
    name: 'a kind that was not searched, which only the rule of the claim needs',
    objects: [work, claim('data', { bound: true, owner: work })],
    rules: [
      { prefix: 'ci-', kinds: ['jobs'] },
      { prefix: 'data', kinds: ['pvc'], references: 'complete' },
    ],
    gaps: [{ name: 'widgets', onlyIfComplete: true }],
    is: 'keep: named-by, owns-kept',
  },
])('kept by $name', async ({ objects, unrelated = [], rule, is, ...situation }) => {
  expect(await outcomeOf('ci-1', [...objects, ...unrelated], rule, situation)).toBe(is);
});

test('in a large group, each rule judges the others by its own minAge', async () => {
  const objects = times(20, (index) => done(`ci-run-${index}`, { labels: { slow: String(index === 19) } }));
  objects.push(job('ci-run-late', { completed: '90m' }));
  const group = '^ci-run';
  const rules = [
    { prefix: 'ci-', selector: 'slow=true', minAge: '100m', group },
    { prefix: 'ci-', selector: 'slow=false', group },
  ];
  expect(await outcomeOf('ci-run-0', objects, {}, { rules })).toBe('delete: finished');
  expect(await outcomeOf('ci-run-19', objects, {}, { rules })).toBe('keep: group-active');
});

test('a delete that waits for another object than its owner still lists what it takes along', async () => {
  const gone = object('Widget', 'gone');
  const key = secret('ci-1-key', { owner: gone });
  const { steps } = await sweep({ objects: [work, key, configMap('copy', { owner: key })] });
  const takenAlong = byLabel(steps, ({ takesAlong = [] }) => takesAlong.map(({ name }) => name));
  expect(takenAlong).toEqual({ 'Job/ci-1': [], 'Secret/ci-1-key': ['copy'] });
});

test('a dependent with another owner that lives is not listed as taken along', async () => {
  const { steps } = await sweep({
    objects: [work, a, configMap('shared', { owner: [work, a] })],
    rule: { references: 'jobs', kinds: ['jobs', 'configmaps'] },
  });
  expect(steps.map(({ takesAlong }) => takesAlong)).toEqual([undefined]);
});

test('the cap takes the longest idle of all, and counts only deletes', async () => {
  const marked = { annotations: { 'sweeper/marked': ago('2h') } };
  const objects = [
    secret('ci-a', { age: '4h' }),
    secret('ci-b', { age: '9h' }),
    secret('new-a', { age: '20h' }),
    secret('ci-c', marked),
  ];
  const rules = [{ prefix: 'ci-' }, { prefix: 'new-', grace: '1d' }];
  const { steps } = await sweep({ objects, rules, maxDeletes: 1 });
  expect(byLabel(steps, ({ action }) => action)).toEqual({ 'Secret/ci-b': 'delete', 'Secret/new-a': 'mark' });
});
