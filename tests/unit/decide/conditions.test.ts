import { describe, expect, test } from '@jest/globals';
import { ago, job, object, pod, SECRET_BASE64, SECRET_VALUE, secret } from '../../harness/objects';
import { byLabel, expectDecisions, sweep } from './sweep';

const boss = object('Cactus', 'boss', { labels: { state: 'busy' }, status: { phase: 'Running' } });
const lister = job('lister', { status: { failed: 2 } });
const subject = object('Widget', 'ci-1', {
  owner: [boss, lister, object('Cactus', 'gone')],
  status: { phase: 'Failed', tries: 3, share: 0.5, since: ago('2h'), note: SECRET_VALUE },
});
const family = [
  boss,
  lister,
  subject,
  pod('own', { owner: subject, phase: 'Failed', ended: '2h' }),
  pod('other'),
  secret('no-pod', { owner: subject }),
];
const widgetRule = (when) => ({ name: 'mine', kinds: 'widgets', allowOwners: ['Cactus', 'Job'], when });

describe('`when`', () => {
  describe.each([
    "object.status.phase == 'Failed'",
    "object.?spec.?missing.orValue('none') == 'none'",
    "object.kind == 'Widget' && object.apiVersion == 'example.com/v1'",
    'object.status.tries + 1 == 4 && object.status.share < 0.6',
    "now - timestamp(object.status.since) == duration('2h')",
    'size(owners) == 2',
    "owners.exists(owner, owner.metadata.?labels.?state.orValue('') == 'busy')",
    "owners.exists(owner, owner.kind == 'Job' && owner.status.failed == 2)",
    "pods.map(each, each.metadata.name) == ['own']",
    "pods.all(each, each.status.phase == 'Failed') && pods.size() == 1",
  ])('%s', (when) => {
    test('lets it go', () =>
      expectDecisions({
        rule: widgetRule(when),
        objects: family,
        decisions: { 'Widget/ci-1': 'delete: matched' },
      }));
    test('keeps it when negated', () =>
      expectDecisions({
        rule: widgetRule(`!(${when})`),
        objects: family,
        decisions: { 'Widget/ci-1': 'keep: condition-not-met' },
        messages: { 'Widget/ci-1': 'the condition of the rule mine does not hold' },
      }));
  });

  test.each([
    {
      when: 'object.spec.size > 1',
      failure:
        'The object has no field `spec`. Check the spelling, or use .? and orValue() if it may be missing',
    },
    {
      when: "object.status['phaze'] == 1",
      failure: expect.stringMatching(/^`object.status` has no field `phaze`\./),
    },
    { when: 'object.status.note', failure: 'its result is neither true nor false' },
    {
      when: 'int(\n  object.status.note) > 1',
      failure: expect.stringMatching(/ in `int\( object.status.note\)`$/),
    },
    { when: 'timestamp(object.status.note) < now', failure: expect.any(String) },
    { when: 'object.status[object.status.note] == 1', failure: expect.stringContaining('no such key') },
    { when: "'a'.matches(object.status.note + '(')", failure: expect.any(String) },
  ])('$when fails, which keeps the object and quotes no value', async ({ when, failure }) => {
    const { decisions } = await sweep({ rule: widgetRule(when), objects: family });
    const message = `the condition of the rule mine failed: ${decisions[0].failure.why}`;
    expect(decisions).toMatchObject([
      {
        action: 'keep',
        failure: { key: 'when', why: failure },
        reasons: [{ code: 'condition-not-met', message }],
      },
    ]);
    expect(message).not.toContain(SECRET_VALUE);
  });

  test('one that is merely false is no failure', async () => {
    const { decisions } = await sweep({ rule: widgetRule('false'), objects: family });
    expect(decisions[0]).not.toHaveProperty('failure');
  });

  test('sees only the metadata and the type of a Secret, without the copy that kubectl keeps there', async () => {
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': SECRET_BASE64, note: 'x' };
    const when =
      "object.kind == 'Secret' && !has(object.data) && object.type == 'Opaque' && size(object) == 4 && object.metadata.annotations == {'note': 'x'}";
    const { decisions } = await sweep({ rule: { when }, objects: [secret('ci-1', { annotations })] });
    expect(decisions).toMatchObject([{ action: 'delete' }]);
    expect(JSON.stringify(decisions[0].object.body)).not.toContain(SECRET_BASE64);
  });

  test.each([
    {
      name: 'allowed owners are looked up for their marks',
      rule: widgetRule('true'),
      decisions: { 'Widget/ci-1': 'delete: matched' },
      asked: ['Cactus/boss', 'Cactus/gone'],
    },
    {
      name: 'and for a `when` that reads them',
      rule: widgetRule('size(owners) == 0'),
      decisions: { 'Widget/ci-1': 'keep: condition-not-met' },
      asked: ['Cactus/boss', 'Cactus/gone'],
    },
    {
      name: 'unless the object stays anyway',
      rule: { ...widgetRule('size(owners) == 0'), minAge: '1d' },
      decisions: { 'Widget/ci-1': 'keep: too-young' },
      asked: [],
    },
    {
      name: 'but then too if a later rule may act',
      rules: [
        { prefix: 'ci-', ...widgetRule('size(owners) == 0'), minAge: '1d' },
        { prefix: 'ci-', ...widgetRule('true') },
      ],
      decisions: { 'Widget/ci-1': 'delete: matched' },
      asked: ['Cactus/boss', 'Cactus/gone'],
    },
    ...['size(owners) == 1', 'size(owners) == 2'].map((when) => ({
      name: `${when} is not guessed with an owner unknown, and no later rule acts`,
      rules: [
        { prefix: 'ci-', ...widgetRule(when) },
        { prefix: 'ci-', ...widgetRule('true') },
      ],
      unreadable: [boss],
      decisions: { 'Widget/ci-1': 'keep: owner-unknown' },
    })),
  ])('$name', (row) => expectDecisions({ objects: family, ...row }));
});

describe('of several rules that select an object', () => {
  test.each([
    { name: 'the first decides', rules: [{ action: 'report' }, {}], outcome: 'rule-1 report' },
    { name: 'even if a guard then keeps it', rules: [{ minAge: '1d' }, {}], outcome: 'rule-1 keep' },
    {
      name: 'one whose `when` is false is passed over',
      rules: [{ when: 'false' }, { action: 'nudge' }, {}],
      outcome: 'rule-2 nudge',
    },
    {
      name: 'the first speaks if none holds',
      rules: [{ when: 'false' }, { when: 'false' }],
      outcome: 'rule-1 keep',
    },
    {
      name: 'a failure ends the search',
      rules: [{ when: 'false' }, { when: 'object.nothing' }, {}],
      outcome: 'rule-2 keep',
    },
    {
      name: 'one that does not select it has no say',
      rules: [{ prefix: 'other-', minAge: '1d' }, {}],
      outcome: 'rule-2 delete',
    },
  ])('$name', async ({ rules, outcome }) => {
    const { decisions } = await sweep({
      objects: [secret('ci-1')],
      rules: rules.map((rule) => ({ prefix: 'ci-', ...rule })),
    });
    expect(decisions.map(({ rule, action }) => `${rule.name} ${action}`)).toEqual([outcome]);
  });
});

test('a nudge is tried three times, minAge apart, and then only reported', async () => {
  const nudged = (name, note) => secret(name, { annotations: { 'sweeper/nudged': note } });
  const { decisions } = await sweep({
    rule: { action: 'nudge' },
    objects: [
      secret('ci-never'),
      nudged('ci-garbled', 'try5'),
      nudged('ci-often', '12'),
      nudged('ci-lately', `1 ${ago('1h')}`),
      nudged('ci-twice', `2 ${ago('2h')}`),
      nudged('ci-thrice', `3 ${ago('2h')}`),
    ],
  });
  expect(byLabel(decisions, ({ action, reasons }) => `${action}: ${reasons[0].message}`)).toEqual({
    'Secret/ci-never': 'nudge: not used by any remaining object',
    'Secret/ci-garbled': 'nudge: not used by any remaining object',
    'Secret/ci-often': 'report: not used by any remaining object; 12 nudges changed nothing',
    'Secret/ci-lately': 'keep: nudged 1 hour ago, and the minimum age is 1h',
    'Secret/ci-twice': 'nudge: not used by any remaining object',
    'Secret/ci-thrice': 'report: not used by any remaining object; 3 nudges changed nothing',
  });
});

test('earlier nudges do not soften a rule that deletes', () =>
  expectDecisions({
    objects: [secret('ci-1', { annotations: { 'sweeper/nudged': `3 ${ago('2h')}` } })],
    decisions: { 'Secret/ci-1': 'delete: orphaned' },
  }));
