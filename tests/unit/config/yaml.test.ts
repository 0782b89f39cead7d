import { describe, expect, test } from '@jest/globals';
import { parseYamlDocument } from '../../../src/config/yaml-document';
import { times } from '../../harness/objects';
import { load } from './load';

const CLEAN = `version: 1
rules:
  - name: café
    prefix: a-
    minAge: 2h
  - name: café
    prefix: b-
    minAge: 2h
`;
const rules = ['a-', 'b-'].map((prefix) => ({ name: 'café', prefix, minAge: '2h' }));
const utf16 = (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
const withRules = (text) => `version: 1\nrules:\n${text}`;

describe('reads like a clean file', () => {
  test.each([
    { name: 'with a BOM', file: `\ufeff${CLEAN}` },
    { name: 'with CRLF', file: CLEAN.replaceAll('\n', '\r\n') },
    { name: 'with CR', file: CLEAN.replaceAll('\n', '\r') },
    { name: 'in UTF-16', file: utf16(CLEAN) },
    { name: 'in big-endian UTF-16', file: utf16(CLEAN).swap16() },
    { name: 'with no last newline', file: CLEAN.trimEnd() },
    { name: 'with comments', file: `# Ours\n\n${CLEAN.replaceAll('\n', ' # why\n')}` },
    { name: 'with a leading ---', file: `---\n${CLEAN}` },
    { name: 'among empty documents', file: `---\n# Source: chart\n---\n${CLEAN}---\n` },
    { name: 'with a $schema', file: `$schema: rules.schema.json\n${CLEAN}` },
    { name: 'as JSON', file: JSON.stringify({ version: 1, rules }) },
    { name: 'as JSON with tabs', file: JSON.stringify({ rules, version: 1 }, null, '\t') },
    { name: 'with anchors', file: CLEAN.replace('2h', '&age 2h').replace(/2h\n$/, '*age\n') },
    {
      name: 'with a merge key',
      file: withRules('- &a { name: café, prefix: a-, minAge: 2h }\n- { prefix: b-, <<: *a }'),
    },
    {
      name: 'with several merges, of which the first wins',
      file: withRules('- &a { name: café, prefix: a-, minAge: 2h }\n- <<: [{ prefix: b- }, *a]'),
    },
    {
      name: 'with two merge keys, of which the first wins',
      file: withRules('- &a { name: café, prefix: a-, minAge: 2h }\n- <<: { prefix: b- }\n  <<: *a'),
    },
    {
      name: 'with a merge key as yq writes it',
      file: withRules('- &a { name: café, prefix: a-, minAge: 2h }\n- !!merge <<: *a\n  prefix: b-'),
    },
    {
      name: 'with a quoted merge key',
      file: JSON.stringify({ version: 1, rules: rules.map((rule) => ({ '<<': rule })) }),
    },
  ])('$name', async ({ file }) => {
    expect(await load({ file })).toEqual({
      settings: { ...(await load({ file: CLEAN })).settings, config: expect.any(String) },
      problems: [],
    });
  });
});

test('an alias means the last anchor of its name that is written before it', () => {
  expect(parseYamlDocument('[&list [&x 1, *x], &x 2, *list, *x]').value).toEqual([[1, 1], 2, [1, 1], 2]);
});

test('one anchor can be used thousands of times', () => {
  const { value } = parseYamlDocument(`[&age 2h, &rule { minAge: *age }, ${'{ <<: *rule },'.repeat(5000)}]`);
  expect(value).toEqual(['2h', ...times(5001, () => ({ minAge: '2h' }))]);
});

test.each(["'! has(object.status)'", '>-\n    ! has(object.status)', '!!str "! has(object.status)"'])(
  'a negation written as %j is kept',
  async (text) => {
    const { settings } = await load({ file: withRules(`- prefix: a-\n  when: ${text}`) });
    expect(settings.rules[0].when.source).toBe('! has(object.status)');
  },
);

describe('a problem has the right line', () => {
  const wrong = CLEAN.replace(/2h\n$/, '2\n');
  test.each([
    { name: 'with CRLF, in UTF-16', file: utf16(wrong), places: ['8: rules[1].minAge'] },
    {
      name: 'for a key that is missing',
      file: withRules('- prefix: a-\n- prefix: b-\n  deadline: 2h'),
      places: ['4: rules[1].minAge'],
    },
    {
      name: 'for a merged value',
      file: withRules('- &a\n  prefix: a-\n  minAge: 2\n- <<: *a'),
      places: ['5: rules[0].minAge', '5: rules[1].minAge'],
    },
    {
      name: 'for a value that overrides a later merge',
      file: withRules('- &a\n  prefix: a-\n  minAge: 2h\n- minAge: 2\n  <<: *a'),
      places: ['6: rules[1].minAge'],
    },
    {
      name: 'for a merge of what is no map',
      file: withRules('- prefix: a-\n  <<: text'),
      places: ['3: rules[0].<<'],
    },
    {
      name: 'for a duplicate key in JSON',
      file: '{"version": 1,\n"rules": [],\n"rules": [{"prefix": "a-"}]}',
      places: ['3: rules'],
    },
    { name: 'for the key __proto__', file: `${CLEAN}__proto__: c`, places: ['9: __proto__'] },
    {
      name: 'for a list item that is an alias',
      file: withRules('- { prefix: &a a- }\n- *a'),
      places: ['4: rules[1]'],
    },
  ])('$name', async ({ file, places }) => {
    const { problems } = await load({ file });
    expect(problems.map((problem) => problem.split(': ', 2).join(': '))).toEqual(
      places.map((place) => `rules.yaml:${place}`),
    );
  });
});

describe('is refused', () => {
  const EMPTY = '1: the file is empty: `sweeper presets sourcegraph` prints one to start from';
  const ALIASES = '1: the file grows too large with its aliases: write it out';
  const NESTED = 'the file is nested too deeply: check its brackets';
  const bomb = times(30, (level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}, *a${level}]`);

  test.each([
    { name: 'an empty file', file: '', problem: EMPTY },
    { name: 'one with only comments', file: '---\n# version: 1\n', problem: EMPTY },
    {
      name: 'two documents',
      file: `${CLEAN}---\n${CLEAN}`,
      problem: '9: the file holds several documents: put all rules in one list',
    },
    {
      name: 'tabs for indentation',
      file: withRules('\t- prefix: a-'),
      problem:
        '3: the file is not valid YAML (Tabs are not allowed as indentation): check indentation and quotes',
    },
    {
      name: 'an unknown tag',
      file: withRules('- when: !!x'),
      problem:
        '3: the file is not valid YAML (Unresolved tag: tag:yaml.org,2002:x): check indentation and quotes',
    },
    {
      name: 'an alias with no anchor',
      file: withRules('- *base'),
      problem: '3: the file uses *base: define that anchor first',
    },
    ...['selector: !keep', 'selector: ! keep', 'when: ! has(object.status)', 'when: ! (1 == 1)'].map(
      (line) => ({
        name: `${line}, where YAML would drop the negation`,
        file: withRules(`- prefix: a-\n  ${line}\n`),
        problem:
          '4: the file has a value that starts with !, which YAML takes for a tag: put the value in quotes',
      }),
    ),
    { name: 'an alias bomb', file: ['a0: &a0 x', ...bomb].join('\n'), problem: ALIASES },
    {
      name: 'a bomb of merged empty maps',
      file: ['a0: &a0 {}', ...bomb.map((line) => line.replace(/\[.*/, '{ <<: $& }'))].join('\n'),
      problem: ALIASES,
    },
    {
      name: 'a key that is no text',
      file: `${CLEAN}[a]: b`,
      problem:
        '9: the file is not valid YAML (With stringKeys, all keys must be strings): check indentation and quotes',
    },
    ...[(keys) => keys.join('\n'), (keys) => `{${keys.join()}}`].map((write, index) => ({
      name: `a ${index ? 'flow' : 'block'} map of 101 keys`,
      file: write(times(101, (key) => `a${key}: 1`)),
      problem: '1: the file has a map of over 100 keys: split it',
    })),
    { name: 'a list that holds itself', file: 'rules: &a [*a]', problem: ALIASES },
    { name: 'a map that merges itself', file: 'rules: &a { <<: *a }', problem: ALIASES },
    { name: 'endless brackets', file: '['.repeat(100_000), problem: `1: ${NESTED}` },
    { name: 'endless dashes', file: `\n${'- '.repeat(100_000)}`, problem: `2: ${NESTED}` },
  ])('$name', async ({ file, problem }) => {
    expect(await load({ file })).toEqual({ problems: [`rules.yaml:${problem}`] });
  });

  test.each([
    {
      name: 'a file over 1 MiB',
      file: CLEAN.padEnd(2 ** 20, '#'),
      cause: 'it is larger than the limit of 1 MiB: split it',
    },
    {
      name: 'one that is not text',
      file: Buffer.from([0x1f, 0x8b, 8, 0]),
      cause: 'it is not text: save it as UTF-8, or unpack it if it is an archive',
    },
  ])('$name', async ({ file, cause }) => {
    expect(await load({ file })).toEqual({ problems: [`--config: cannot read rules.yaml: ${cause}`] });
  });

  test.each([
    { file: CLEAN.replace(' ', '\u00a0'), fix: 'replace its non-breaking spaces' },
    { file: `\`\`\`yaml\n${CLEAN}\`\`\``, fix: 'remove the ``` lines' },
    { file: `// Ours\n${JSON.stringify({ version: 1, rules }, null, 2)}`, fix: 'start comments with #' },
    { file: 'version: 1 # ``` //\n  rules: []', fix: 'check indentation and quotes' },
  ])('a file copied from a page, with the fix "$fix"', async ({ file, fix }) => {
    const { problems } = await load({ file });
    expect(problems).toEqual([expect.stringMatching(`the file is not valid YAML .*: ${fix}$`)]);
  });

  test('a file of too many values', async () => {
    const { problems } = await load({ file: `[${'1,'.repeat(70_000)}]` });
    expect(problems).toEqual(['rules.yaml:1: the file holds too many values: split it']);
  });
});
