import { expect, test } from '@jest/globals';
import { lintRules } from '../../../src/config/lint';
import { PRESET_NAMES } from '../../../src/config/presets';
import { fileWith, load } from './load';

const noticesOf = async (...rules) => lintRules((await load({ file: fileWith(...rules) })).settings.rules);
const ci = (keys = {}) => ({ prefix: 'ci-', ...keys });
const pods = { kinds: ['pods'], when: 'true', abandoned: 'true' };

test.each<any>([
  [ci(), ci(), true],
  [ci({ when: 'true' }), { prefix: ['ci-a', 'ci-b'], selector: 'a', kinds: ['Job'] }, true],
  [{ prefix: ['cd-', 'ci'] }, ci(), true],
  [{ selector: 'a=1' }, ci({ selector: 'b,a=1' }), true],
  [{ pattern: 'ci-.*' }, { pattern: 'ci-.*' }, true],
  [{ all: true, kinds: ['jobs'] }, ci({ kinds: ['jobs.batch'] }), true],
  [ci({ when: 'has(object.metadata.labels)' }), ci(), false],
  [ci({ kinds: ['jobs'] }), ci(), false],
  [{ prefix: 'ci-a' }, ci(), false],
  [ci(), { prefix: ['ci-a', 'cd-'] }, false],
  [ci(), { selector: 'a' }, false],
  [ci({ selector: 'a' }), ci(), false],
  [ci({ pattern: '.*-a' }), ci(), false],
])('after %j, the rule %j never decides: %s', async (earlier, later, never) => {
  const notice = expect.stringMatching(/^rule rule-2: it never decides, because the earlier rule rule-1/);
  expect(await noticesOf(earlier, later)).toEqual(never ? [notice] : []);
});

test('the notice names the first rule that covers, though a later one has a shorter prefix', async () => {
  expect(await noticesOf({ prefix: 'ci-a' }, ci(), { prefix: 'ci-ab' })).toEqual([
    expect.stringMatching(/^rule rule-3: it never decides, because the earlier rule rule-1 always/),
  ]);
  expect(await noticesOf({ prefix: 'cd-' }, { prefix: 'ci-a' }, ci(), { prefix: 'ci-ab' })).toEqual([
    expect.stringMatching(/^rule rule-4: it never decides, because the earlier rule rule-2 always/),
  ]);
});

test.each<any>([
  [ci({ kinds: ['secrets'], maxRuntime: '30m' }), 'maxRuntime does nothing'],
  [ci({ kinds: ['secrets'], neverStarted: '2h' }), 'neverStarted does nothing'],
  [ci({ kinds: ['secrets'], abandoned: 'true' }), 'abandoned does nothing'],
  [ci({ abandoned: 'true', deleteAbandoned: true }), 'deleteAbandoned does nothing'],
  [ci({ ...pods, deleteAbandoned: true, action: 'report' }), 'deleteAbandoned does nothing'],
  [{ preset: 'garo', deleteAbandoned: true }, 'deleteAbandoned does nothing'],
  [ci({ kinds: ['jobs', 'secrets'], deleteBoundClaims: true }), 'deleteBoundClaims does nothing'],
  [ci({ kinds: ['widgets'], when: 'true' }), 'the kind widgets is not known'],
  [ci({ allowOwners: ['CronJbo'] }), 'the kind CronJbo is not known'],
])('validate says of %j: %s', async (rule, notice) => {
  expect(await noticesOf(rule)).toEqual([expect.stringContaining(notice)]);
});

test.each<any>([
  ci({ maxRuntime: '30m', neverStarted: '2h', abandoned: 'true', deleteBoundClaims: true }),
  ci({ ...pods, deleteAbandoned: true }),
  ci({ kinds: ['statefulsets'], when: 'true', deleteBoundClaims: true }),
  ...PRESET_NAMES.map((preset) => ({ preset })),
])('validate has no notice for %j', async (rule) => {
  expect(await noticesOf(rule)).toEqual([]);
});
