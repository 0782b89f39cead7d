import { describe, expect, test } from '@jest/globals';
import { fileWith, load } from './load';

const labels = (...texts) => texts.map((text) => ({ text }));
const adjustments = {
  minAge: '3h',
  deadline: '1h',
  maxRuntime: '2h',
  neverStarted: '1d',
  references: 'all',
  deleteBoundClaims: true,
};
const adjusted = {
  minAge: 10_800,
  maxRuntime: 7200,
  neverStarted: 86_400,
  references: 'all',
  deleteBoundClaims: true,
};

test('--prefix makes one rule, with the defaults', async () => {
  expect((await load({ flags: { prefix: 'ci-' } })).settings.rules).toEqual([
    {
      notices: [],
      keysToCheck: [],
      name: 'prefix',
      kinds: ['jobs', 'secrets', 'persistentvolumeclaims'],
      prefixes: ['ci-'],
      selector: [],
      minAge: 3600,
      references: 'all',
      deleteBoundClaims: false,
      show: [],
      allowOwners: [],
      requires: [],
      action: 'delete',
    },
  ]);
});

test.each([
  {
    name: 'selectors alone make one too, and all must hold',
    flags: { selector: ['a in (b,c),d', '!e'] },
    rules: [{ name: 'selector', prefixes: [], selector: labels('a in (b,c)', 'd', '!e') }],
  },
  {
    name: 'a negation may narrow a prefix',
    flags: { prefix: 'ci-', selector: '!e' },
    rules: [{ prefixes: ['ci-'], selector: labels('!e') }],
  },
  {
    name: 'a selector narrows every preset, and replaces nothing',
    flags: { preset: 'garo,sourcegraph', selector: '!e' },
    rules: [
      { name: 'garo', selector: labels('garo.tietoevry.com/pool', '!e') },
      { name: 'sourcegraph', prefixes: ['sg-executor-job-'], selector: labels('!e') },
    ],
  },
  {
    name: 'a preset alone keeps its selector',
    flags: { preset: 'garo' },
    rules: [{ selector: labels('garo.tietoevry.com/pool') }],
  },
  { name: 'rule flags adjust the prefix rule', flags: { prefix: 'ci-', ...adjustments }, rules: [adjusted] },
  { name: 'and the default preset', flags: adjustments, rules: [{ ...adjusted, name: 'sourcegraph' }] },
  {
    name: 'and each rule of a preset',
    flags: { preset: 'sematic', ...adjustments },
    rules: [adjusted, adjusted, adjusted],
  },
  {
    name: 'a variable can turn off what a preset turns on',
    env: { SWEEPER_DELETE_BOUND_CLAIMS: 'false' },
    rules: [{ deleteBoundClaims: false }],
  },
  {
    name: '--kinds takes any spelling',
    flags: { prefix: 'ci-', kinds: 'pvc,Secret,jobs.batch,Job.v1.batch,cm' },
    rules: [{ kinds: ['pvc', 'Secret', 'jobs.batch', 'Job.v1.batch', 'cm'] }],
  },
  {
    name: "a second above a preset's maximum runtime is enough",
    flags: { minAge: '1801s' },
    rules: [{ minAge: 1801 }],
  },
])('$name', async ({ rules, ...given }) => {
  expect(await load(given)).toMatchObject({ settings: { rules }, problems: [] });
});

const tooLow = (source, minAge, limit) =>
  `${source}: the minimum age (${minAge}) must be greater than ${limit}, or running work looks dead: raise it`;

describe('is refused', () => {
  test.each([
    {
      flags: { prefix: 'ci-', minAge: '1h', deadline: '60m' },
      problem: tooLow('--min-age', '1h', 'the deadline (1h)'),
    },
    {
      flags: { prefix: 'ci-', minAge: '0.1h', maxRuntime: '6m' },
      problem: tooLow('--min-age', '6m', 'the maximum runtime (6m)'),
    },
    {
      flags: { prefix: 'ci-', maxRuntime: '2h' },
      problem: tooLow('--min-age', '1h', 'the maximum runtime (2h)'),
    },
    {
      env: { SWEEPER_MIN_AGE: '30m' },
      problem: tooLow('SWEEPER_MIN_AGE', '30m', 'the maximum runtime (30m) of the preset sourcegraph'),
    },
    {
      flags: { minAge: '25m' },
      env: { SWEEPER_MIN_AGE: '2h' },
      problem: tooLow('--min-age', '25m', 'the maximum runtime (30m) of the preset sourcegraph'),
    },
    { flags: { minAge: '5', maxRuntime: '2h' }, problem: '--min-age: 5 has no unit: write 5s, 5m or 5h' },
    {
      flags: { selector: '!a,b!=c,d notin (e)' },
      problem: '--selector: only says what to leave out: add a prefix, or a label that objects must have',
    },
    {
      flags: { preset: 'arc', prefix: 'ci-' },
      problem: '--prefix: cannot be mixed with --preset: put both in a rules file',
    },
    {
      flags: { preset: 'arc' },
      env: { SWEEPER_PREFIX: 'ci-' },
      problem: 'SWEEPER_PREFIX: cannot be mixed with --preset: put both in a rules file',
    },
    {
      flags: { kinds: 'jobs' },
      problem: '--kinds: a preset has its own kinds: leave it out, or select with --prefix',
    },
    {
      flags: { prefix: 'ci-', kinds: 'jobs,pods,jobs.example.com' },
      problem:
        '--kinds: the kind pods or jobs.example.com needs a `when` condition: give the rule one in a rules file, or use only jobs, secrets, pvc and configmaps',
    },
    {
      flags: { preset: 'sourcegrahp' },
      problem: '--preset: there is no preset "sourcegrahp": did you mean sourcegraph?',
    },
    {
      flags: { config: 'no/such.yaml' },
      problem: '--config: cannot read no/such.yaml: there is no such file: check the path',
    },
  ])('$problem', async ({ problem, ...given }) => {
    expect(await load(given)).toEqual({ problems: [problem] });
  });

  test('a misspelt kind, with the nearest', async () => {
    expect(await load({ flags: { prefix: 'ci-', kinds: 'secrts' } })).toEqual({
      problems: [expect.stringContaining('did you mean secrets? If not, give')],
    });
  });

  test('every rule flag beside --config', async () => {
    const flags = { preset: 'arc', prefix: 'ci-', selector: 'a', kinds: 'jobs', ...adjustments };
    const names =
      'preset prefix selector kinds min-age deadline max-runtime never-started references delete-bound-claims';
    expect((await load({ flags, file: fileWith({ prefix: 'a-' }) })).problems).toEqual(
      names
        .split(' ')
        .map((name) => `--${name}: cannot be used with --config: set it on each rule in the rules file`),
    );
  });
});
