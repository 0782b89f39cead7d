import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import chartSchema from '../../../chart/values.schema.json';
import { lintRules } from '../../../src/config/lint';
import { PRESET_NAMES } from '../../../src/config/presets';
import { CHART_KEYS } from '../../../src/config/rules-file';
import { FILE_KEYS } from '../../../src/config/schema';
import { ROOT } from '../../harness/paths';
import { fileWith, load } from './load';

const ci = (keys = {}) => fileWith({ prefix: 'ci-', ...keys });
const withTop = (keys) => JSON.stringify({ version: 1, rules: [{ prefix: 'ci-' }], ...keys });
const rulesOf = async (...rules) => (await load({ file: fileWith(...rules) })).settings.rules;

test.each<any>([
  [{ file: withTop({ references: 'complete' }) }, 'references: is a key of a rule: set it on each rule'],
  [{ file: ci(), flags: { references: 'complete' } }, 'set it on each rule'],
  [{ file: ci({ allNamespaces: true }) }, 'set it at the top of the file'],
  [{ file: ci({ ttl: '7d' }) }, 'did you mean minAge?'],
  [{ file: ci({ knids: 'jobs' }) }, 'did you mean kinds?'],
  [{ file: ci({ url: 'a' }) }, 'unknown key: use one of'],
  [{ extraArgs: ['-f', 'x'] }, 'did you mean --config?'],
  [{ extraArgs: ['-x'] }, 'see `sweeper run --help`'],
  [{ env: { SWEEPER_TTL: '7d' } }, 'did you mean SWEEPER_MIN_AGE?'],
  [{ env: { SWEEPER_URL: 'a' } }, 'see `sweeper run --help`'],
  [{ file: ci({ when: 'object.a and object.b' }) }, '`and` is not a CEL operator): write &&'],
  [{ file: ci({ when: "object.a == 'and' OR object.b" }) }, 'write ||'],
  [{ file: ci({ when: 'not object.a' }) }, 'write !'],
  [{ file: ci({ when: 'object.a = 1' }) }, 'write =='],
  [{ file: ci({ when: 'object.?a.or(object.?b) >= (' }) }, 'check its CEL syntax'],
  [{ file: withTop({ dryRun: true }) }, 'dryRun: this file has chart values'],
])('%j gives one problem: %s', async (input, problem) => {
  expect((await load(input)).problems).toEqual([expect.stringContaining(problem)]);
});

test.each(['examples/values.yaml', 'chart/values.yaml'])('%s is refused in one line', async (path) => {
  const { problems } = await load({ file: readFileSync(join(ROOT, path), 'utf8') });
  expect(problems).toEqual([expect.stringContaining('this file has chart values')]);
});

test('the rules among chart values are checked too', async () => {
  const { problems } = await load({ file: 'dryRun: true\nrules: [{prefix: a, minAge: 3}]' });
  expect(problems).toEqual([
    expect.stringContaining('chart values'),
    expect.stringContaining(':2: rules[0].minAge'),
  ]);
});

test('every value of the chart is known as one', () => {
  expect([...CHART_KEYS, ...Object.keys(FILE_KEYS)].sort()).toEqual(
    Object.keys(chartSchema.properties).sort(),
  );
});

test.each<any>([
  [{ prefix: 'Acme-Run-' }, 'write "acme-run-"'],
  [{ prefix: '^acme_run' }, 'write "acme-run"'],
  [{ pattern: 'acme-run-*' }, 'write "acme-run-.*"'],
  [{ pattern: 'a[0-9]*-*-b' }, 'write "a[0-9]*-.*-b"'],
  [{ pattern: 'acme-run-' }, 'write "acme-run-.*"'],
  [{ pattern: 'Acme-.+' }, 'lower case'],
  [{ prefix: 'a', show: ['object.status.message'], kinds: 'jobs' }, 'write status.message'],
  [{ prefix: 'a', keepLast: 1, keepLastBy: 'object.metadata.name' }, 'write metadata.name'],
])('%j is accepted, with the notice: %s', async (rule, notice) => {
  expect((await rulesOf(rule))[0].notices).toEqual([expect.stringContaining(notice)]);
});

test.each<any>([
  { pattern: 'ci-\\d*[A-Za-z-]*\\S.*' },
  { pattern: 'ci\\x{2D}.+' },
  { pattern: '(?i)CI-(?P<Id>.+)' },
  { prefix: 'Team:', kinds: 'roles', when: 'true' },
  ...PRESET_NAMES.map((preset) => ({ preset })),
])('%j has no notice', async (rule) => {
  expect((await rulesOf(rule)).flatMap(({ notices }) => notices)).toEqual([]);
});

test('validate names the known kind that is near a misspelt one', async () => {
  expect(lintRules(await rulesOf({ prefix: 'a', allowOwners: 'CronJbo' }))).toEqual([
    expect.stringContaining('did you mean CronJob?'),
  ]);
});
