import { describe, expect, test } from '@jest/globals';
import { outputFormatOf } from '../../../src/config/settings';
import { fileWith, load } from './load';

const EMPTY = 'is empty: give a value, and check for an unset shell variable';

test('with nothing given, it sweeps the current namespace with the sourcegraph preset', async () => {
  const { settings } = await load({});
  expect(settings).toEqual({
    dryRun: false,
    usesDefaultRules: true,
    backupKeep: 30 * 86_400,
    concurrency: 16,
    timeout: 540,
    events: false,
    verbose: false,
    failOnOrphans: false,
    strict: false,
    excludeNamespace: [],
    scope: { namespaces: 'current', excluded: [] },
    rules: [
      expect.objectContaining({ name: 'sourcegraph', preset: 'sourcegraph', prefixes: ['sg-executor-job-'] }),
    ],
  });
});

describe('settings', () => {
  test.each([
    {
      name: 'come from flags',
      flags: {
        dryRun: true,
        maxDeletes: '0',
        concurrency: '1000',
        timeout: '2m',
        output: 'json',
        context: 'prod',
      },
      settings: {
        dryRun: true,
        maxDeletes: 0,
        concurrency: 1000,
        timeout: 120,
        output: 'json',
        context: 'prod',
      },
    },
    {
      name: 'and from variables',
      env: {
        SWEEPER_FAIL_ON_ORPHANS: 'true',
        SWEEPER_MAX_DELETES: ' 25\n',
        SWEEPER_WEBHOOK: 'http://hooks.example/x',
      },
      settings: { failOnOrphans: true, maxDeletes: 25, webhook: new URL('http://hooks.example/x') },
    },
    {
      name: 'false is false',
      env: { SWEEPER_DRY_RUN: 'false', SWEEPER_EVENTS: '0', SWEEPER_STRICT: 'TRUE', SWEEPER_VERBOSE: '1' },
      settings: { dryRun: false, events: false, strict: true, verbose: true },
    },
    {
      name: 'a flag beats its variable',
      flags: { dryRun: true, prefix: 'a-' },
      env: { SWEEPER_DRY_RUN: 'false', SWEEPER_PREFIX: 'b-' },
      settings: { dryRun: true, prefix: ['a-'] },
    },
    {
      name: 'of a flag given twice the last counts',
      flags: { output: ['json', 'json', 'table'] },
      settings: { output: 'table' },
    },
    {
      name: 'lists are repeated or split at commas',
      flags: { prefix: ['a-, b-', 'c-', 'a-'] },
      env: { SWEEPER_KINDS: 'pvc,cm' },
      settings: { prefix: ['a-', 'b-', 'c-'], kinds: ['pvc', 'cm'] },
    },
    { name: 'other values are not split', flags: { as: 'a,b' }, settings: { as: 'a,b' } },
    {
      name: '--from is always a dry run',
      flags: { from: '-' },
      env: { SWEEPER_DRY_RUN: 'false' },
      settings: { dryRun: true, from: '-' },
    },
    {
      name: '--from can be combined with a rules file',
      flags: { from: '-' },
      file: fileWith({ prefix: 'a-' }),
      settings: { from: '-' },
    },
    {
      name: 'what Kubernetes injects for a Service is ignored',
      env: Object.fromEntries(
        ['SERVICE_HOST', 'SERVICE_PORT', 'SERVICE_PORT_HTTP', 'PORT', 'PORT_80_TCP_ADDR', 'METRICS_PORT'].map(
          (name) => [`SWEEPER_${name}`, '1'],
        ),
      ),
      settings: { dryRun: false },
    },
    { name: "so are others' variables", env: { MINESWEEPER_LEVEL: '9' }, settings: { dryRun: false } },
  ])('$name', async ({ settings, ...given }) => {
    expect(await load(given)).toMatchObject({ settings, problems: [] });
  });
});

describe('is refused', () => {
  test.each([
    { flags: { prefix: '' }, problem: `--prefix: ${EMPTY}` },
    { flags: { prefix: ['a-', ' '] }, problem: `--prefix: ${EMPTY}` },
    { flags: { prefix: 'a-,,' }, problem: `--prefix: ${EMPTY}` },
    { flags: { selector: '' }, problem: `--selector: ${EMPTY}` },
    { flags: { namespace: '' }, problem: `--namespace: ${EMPTY}` },
    { flags: { config: '' }, problem: `--config: ${EMPTY}` },
    { env: { SWEEPER_PREFIX: '' }, problem: `SWEEPER_PREFIX: ${EMPTY}` },
    { env: { SWEEPER_DRY_RUN: '' }, problem: `SWEEPER_DRY_RUN: ${EMPTY}` },
    { env: { SWEEPER_EXCLUDE_NAMESPACE: '' }, problem: `SWEEPER_EXCLUDE_NAMESPACE: ${EMPTY}` },
    ...['--dry-run', '-A'].map((next) => ({
      flags: { prefix: next },
      problem: `--prefix: has no value before "${next}": give one, and check for an unset shell variable`,
    })),
    {
      flags: { prefix: 'ci-*' },
      problem: '--prefix: "ci-*" cannot start a name: write it plainly, with no wildcard, space or slash',
    },
    ...['CI', 'ci-', 'a.b', 'x'.repeat(64)].map((namespace) => ({
      flags: { namespace },
      problem: `--namespace: "${namespace}" is not a namespace: use lower-case letters, digits and dashes`,
    })),
    {
      flags: { prefix: 'a-', kinds: 'batch/jobs' },
      problem: '--kinds: "batch/jobs" is not a kind: write one such as pvc, Secret or jobs.batch',
    },
    ...['yes', 'untrue', '10'].map((value) => ({
      env: { SWEEPER_DRY_RUN: value },
      problem: 'SWEEPER_DRY_RUN: must be true or false',
    })),
    ...['0', '1001', '1.5', '+5', '5.0'].map((concurrency) => ({
      flags: { concurrency },
      problem: '--concurrency: must be a whole number from 1 to 1000',
    })),
    { flags: { maxDeletes: '-1' }, problem: '--max-deletes: must be a whole number from 0 to 1000000000' },
    { flags: { output: 'yaml' }, problem: '--output: must be one of table, json, markdown' },
    { flags: { references: 'none' }, problem: '--references: must be one of all, jobs, complete' },
    { flags: { timeout: '600' }, problem: '--timeout: 600 has no unit: write 600s, 600m or 600h' },
    {
      flags: { minAge: '2h' },
      env: { SWEEPER_MIN_AGE: '2' },
      problem: 'SWEEPER_MIN_AGE: 2 has no unit: write 2s, 2m or 2h',
    },
    ...[
      'hooks.example/token',
      'https:',
      'httpx://hooks.example/token',
      'git+https://hooks.example/token',
    ].map((webhook) => ({
      flags: { webhook },
      problem: '--webhook: must be a URL that starts with http:// or https://',
    })),
    { flags: { from: ['a.yaml', 'b.yaml'] }, problem: '--from: is given more than once: give one' },
    {
      env: { SWEEPER_DRYRUN: 'true' },
      problem: 'SWEEPER_DRYRUN: unknown variable: did you mean SWEEPER_DRY_RUN?',
    },
    {
      env: { sweeper_dry_run: 'true' },
      problem: 'sweeper_dry_run: unknown variable: did you mean SWEEPER_DRY_RUN?',
    },
    {
      env: { SWEEPER_PORTRAIT_OF_A_LADY: '1' },
      problem: 'SWEEPER_PORTRAIT_OF_A_LADY: unknown variable: see `sweeper run --help`',
    },
    { extraArgs: ['--minage', '2h'], problem: '--minage: unknown flag: did you mean --min-age?' },
    {
      extraArgs: ['--hook=https://hooks.example/token'],
      problem: '--hook: unknown flag: see `sweeper run --help`',
    },
    { extraArgs: ['--dry-run=false'], problem: '--dry-run: takes no value: give it alone, or leave it out' },
    { extraArgs: ['ci'], problem: 'unexpected argument "ci": put its flag before it, or leave it out' },
  ])('$problem', async ({ problem, ...given }) => {
    expect(await load(given)).toEqual({ problems: [problem] });
  });
});

test('each stray argument is named', async () => {
  const { problems } = await load({ extraArgs: ['ci', 'prod'] });
  expect(problems).toEqual([expect.stringContaining('"ci"'), expect.stringContaining('"prod"')]);
});

test.each([
  { from: 'dump.yaml', problems: [] },
  { from: '-', problems: ['--from: stdin holds the rules: name a file'] },
])('with the rules on stdin, --from $from has the problems $problems', async ({ from, problems }) => {
  const real = Object.getOwnPropertyDescriptor(process, 'stdin');
  Object.defineProperty(process, 'stdin', { value: [Buffer.from(fileWith({ prefix: 'a-' }))] });
  try {
    expect((await load({ flags: { config: '-', from } })).problems).toEqual(problems);
  } finally {
    Object.defineProperty(process, 'stdin', real);
  }
});

test('problems with flags, variables and the file are reported together', async () => {
  const { problems } = await load({
    extraArgs: ['--dryrun'],
    flags: { timeout: '5', namespace: 'ci', allNamespaces: true },
    env: { SWEEPER_EVENTS: 'on' },
    file: 'version: 1\nrules:\n  - preset: arcs\n',
  });
  expect(problems.map((problem) => problem.split(': ')[0])).toEqual([
    '--dryrun',
    '--timeout',
    'SWEEPER_EVENTS',
    'rules.yaml:3',
    '--all-namespaces',
  ]);
});

test.each([
  { flags: {}, env: {}, json: false },
  { flags: { output: ['table', 'table', 'json'] }, env: {}, json: true },
  { flags: {}, env: { SWEEPER_OUTPUT: 'json ' }, json: true },
  { flags: { output: ['table'] }, env: { SWEEPER_OUTPUT: 'json' }, json: false },
])('with $flags and $env, a refusal is in JSON: $json', ({ flags, env, json }) => {
  expect(outputFormatOf({ flags, env, extraArgs: [], clock: () => 0 }) === 'json').toBe(json);
});
