import { describe, expect, test } from '@jest/globals';
import { KNOWN_KINDS, PRESET_NAMES, presetHeading, presetText } from '../../../src/config/presets';
import { findSpelled } from '../../../src/kube/kinds';
import { fileWith, load } from './load';

test("the design's example gives its three rules", async () => {
  const { settings } = await load({
    file: `
version: 1
namespaces: [ci]
rules:
  - preset: sourcegraph
    minAge: 2h
  - name: previews
    prefix: preview-
    kinds: [jobs, secrets, pvc, configmaps]
    minAge: 12h
  - kinds: [widgets.example.com]
    selector: team=build
    when: |
      object.?status.?phase.orValue('')
        == 'Failed'
    show: [status.message]
    allowOwners: [WidgetSet]
    action: nudge
`,
  });
  expect(settings.rules).toMatchObject([
    {
      name: 'sourcegraph',
      prefixes: ['sg-executor-job-'],
      minAge: 7200,
      maxRuntime: 1800,
      references: 'jobs',
      deleteBoundClaims: true,
    },
    {
      name: 'previews',
      prefixes: ['preview-'],
      kinds: ['jobs', 'secrets', 'pvc', 'configmaps'],
      minAge: 43_200,
      action: 'delete',
    },
    {
      name: 'rule-3',
      selector: [{ key: 'team', operator: 'in', values: ['build'] }],
      when: { source: "object.?status.?phase.orValue('') == 'Failed'" },
      show: [{ text: 'status.message', path: ['status', 'message'] }],
      allowOwners: ['WidgetSet'],
      action: 'nudge',
    },
  ]);
});

test.each([...PRESET_NAMES])('the printed preset %s is a rules file that means the same', async (preset) => {
  const meaningOf = async (given) =>
    (await load(given)).settings.rules.map((rule) => ({
      ...rule,
      preset,
      keysToCheck: undefined,
      when: rule.when?.source,
      abandoned: rule.abandoned?.source,
      pattern: rule.pattern?.source,
    }));
  expect(await meaningOf({ file: presetText(preset) })).toEqual(await meaningOf({ flags: { preset } }));
  expect(presetHeading(preset)).toEqual({
    summary: expect.stringMatching(/^.{10,62}$/),
    category: expect.stringMatching(/^(CI runners|Pipelines and data|Any cluster)$/),
  });
});

test('the kinds that presets name are known without a cluster', async () => {
  const { settings } = await load({ flags: { preset: PRESET_NAMES.join() } });
  const named = settings.rules.flatMap(({ kinds, allowOwners }) => [...kinds, ...allowOwners]);
  expect(named.filter((spelling) => !findSpelled(KNOWN_KINDS, spelling))).toEqual([]);
});

test('every problem is reported at once, in order, with file, line and key', async () => {
  const { problems } = await load({
    file: `version: 2
namespace: ci
rules:
  - prefix:
      - ci-
      - ''
    minage: 2h
    action: remove

  - preset: sourcegraph
    minAge: 1h
    minAge: 20m
  - just text
  - name: nothing
`,
  });
  const tooLow = (limit) =>
    `rules.yaml:12: rules[1].minAge: the minimum age (20m) must be greater than ${limit} of the preset sourcegraph, or running work looks dead: raise it`;
  expect(problems).toEqual([
    'rules.yaml:1: version: must be the number 1, without quotes: a later version needs a later sweeper',
    'rules.yaml:2: namespace: unknown key: did you mean namespaces?',
    'rules.yaml:6: rules[0].prefix[1]: is empty: give a value, and check for an unset shell variable',
    'rules.yaml:7: rules[0].minage: unknown key: did you mean minAge?',
    'rules.yaml:8: rules[0].action: must be one of delete, nudge, report',
    'rules.yaml:12: rules[1].minAge: duplicate key: keep one of the two',
    tooLow('the deadline (20m)'),
    tooLow('the maximum runtime (30m)'),
    'rules.yaml:13: rules[2]: must be a map: write each setting as "key: value"',
    'rules.yaml:14: rules[3]: selects nothing: give a prefix, a pattern, a selector or a preset',
  ]);
});

describe('a file is refused', () => {
  test.each([
    { file: 'rules: [{ prefix: a- }]', problem: '1: version: is missing: add "version: 1"' },
    { file: '# Rules\n\nversion: 1', problem: '3: rules: is missing: add a list of rules' },
    {
      file: 'version: 1\nrules: []',
      problem: '2: rules: is an empty list: add a rule, such as "- preset: sourcegraph"',
    },
    {
      file: 'version: 1\nrules:\n  prefix: a-',
      problem: '2: rules: must be a list: start each rule with a dash',
    },
    { file: 'just text', problem: '1: must be a map: write each setting as "key: value"' },
    { file: '- prefix: a-', problem: '1: must be a map: write each setting as "key: value"' },
  ])('$problem', async ({ file, problem }) => {
    expect(await load({ file })).toEqual({ problems: [`rules.yaml:${problem}`] });
  });
});

describe('a rule is refused', () => {
  const problemsOf = async (rule) => (await load({ file: fileWith(rule) })).problems;
  const neverShown = (field) => `show: "${field}" may hold credentials, so it is never shown: leave it out`;

  test.each([
    {
      rule: { prefix: null },
      problem: 'prefix: is empty: give a value, and check for an unset shell variable',
    },
    { rule: { prefix: [] }, problem: 'prefix: is an empty list: add an entry' },
    { rule: { prefix: 2024 }, problem: 'prefix: must be text: write it on one line, in quotes' },
    { rule: { prefix: 'a-,b-' }, problem: 'prefix: "a-,b-" cannot start a name' },
    { rule: { prefix: undefined, selector: 'a!=b' }, problem: 'selector: only says what to leave out' },
    {
      rule: { prefix: undefined, preset: 'garo', selector: '!a' },
      problem: 'selector: only says what to leave out',
    },
    { rule: { prefix: undefined, selector: { team: 'a' } }, problem: 'selector: must be text' },
    {
      rule: { prefix: undefined, preset: 'buildkite' },
      problem: 'preset: there is no preset "buildkite": use one of airflow, arc,',
    },
    { rule: { preset: ['arc'] }, problem: 'preset: there is no preset "": use one of' },
    {
      rule: { deadline: '1h' },
      problem: 'minAge: the minimum age (1h) must be greater than the deadline (1h)',
    },
    { rule: { kinds: [] }, problem: 'kinds: is an empty list' },
    { rule: { kinds: '*' }, problem: 'kinds: "*" is not a kind' },
    { rule: { kinds: 'deployments' }, problem: 'kinds: the kind deployments needs a `when` condition' },
    {
      rule: { deleteBoundClaims: 'false' },
      problem: 'deleteBoundClaims: must be true or false, without quotes',
    },
    {
      rule: { group: '(' },
      problem:
        'group: Invalid regular expression: /(/: Unterminated group: write a JavaScript regular expression',
    },
    {
      rule: Object.fromEntries([['constructor', 1]]),
      problem: 'constructor: unknown key: use one of name, preset, kinds',
    },
    {
      rule: { kinds: 'pods', when: 'object.a ==' },
      problem: 'when: does not compile (Unexpected token: EOF): check its CEL syntax',
    },
    {
      rule: { when: 'self.a' },
      problem: 'when: does not compile (Unknown variable: self): it can use object, owners, pods and now',
    },
    { rule: { when: 'pods.ready' }, problem: 'when: does not compile' },
    { rule: { when: 'size(pods)' }, problem: 'when: has the type int: make it true or false' },
    { rule: { when: `${'('.repeat(20_000)}true${')'.repeat(20_000)}` }, problem: 'when: does not compile' },
    { rule: { when: `${'true && '.repeat(20_000)}true` }, problem: 'when: does not compile' },
    ...['a..b', 'a b', 'a[b]', "a['b']c", '{.a}'].map((show) => ({
      rule: { kinds: 'jobs', show },
      problem: `show: "${show}" is not a field: write status.message or metadata.labels['example.com/team']`,
    })),
    ...[
      'spec.containers[0].env[0].value',
      'spec.containers[0]["envFrom"]',
      'status.runnerJITConfig',
      "metadata.annotations['kubectl.kubernetes.io/last-applied-configuration']",
    ].map((show) => ({ rule: { kinds: 'jobs', show }, problem: neverShown(show) })),
    ...['data.token', 'metadata', "metadata['annotations'].note"].map((show) => ({
      rule: { show },
      problem: `show: ${show} is never shown of a Secret: show its labels, or give Secrets their own rule`,
    })),
  ])('$problem', async ({ rule, problem }) => {
    expect(await problemsOf({ prefix: 'ci-', ...rule })).toEqual([
      expect.stringContaining(`rules.yaml:1: rules[0].${problem}`),
    ]);
  });

  test.each([
    { name: "a Secret's labels", rule: { show: ['metadata.name', 'metadata.labels.team'] } },
    { name: "a Job's annotations", rule: { kinds: 'jobs', show: 'metadata.annotations.note' } },
    {
      name: 'fields that only sound like an environment',
      rule: { kinds: 'jobs', show: ['status.environment', 'status.myenv', 'a[10]'] },
    },
    { name: 'a list of mixed types in a condition', rule: { when: "object.a in [1, 'a']" } },
    { name: 'lists that may be empty', rule: { show: [], allowOwners: [] } },
  ])('but not for $name', async ({ rule }) => {
    expect(await problemsOf({ prefix: 'ci-', ...rule })).toEqual([]);
  });
});
