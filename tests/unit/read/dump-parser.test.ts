import { describe, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { parseDump } from '../../../src/read/dump-parser';
import { withOwnerUids } from '../../../src/read/dump-uids';
import { times } from '../../harness/objects';

const parse = (text, { uidsOptional = false, ...budget } = {} as any) =>
  parseDump(
    text,
    { stop: new AbortController().signal, check() {}, async checkpoint() {}, ...budget },
    { uidsOptional },
  );
const configMap = (name, more = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace: 'ci', uid: `uid-${name}` },
  ...more,
});
const LOOKS_LIKE_SYNTAX = 'items:\n- a\n---\n}\n{"items":[1,2]}, \\" ] é\u2028--- \n\n';
const objects = times(200, (id) =>
  configMap(`job-${id}`, { data: { script: LOOKS_LIKE_SYNTAX, padding: 'x'.repeat(1000) }, items: [1, 2] }),
);
const list = { apiVersion: 'v1', items: objects, kind: 'List', metadata: { resourceVersion: '' } };
const yamlOf = (value, options = {}) => stringify(value, { aliasDuplicateObjects: false, ...options });
const kubectlYaml = yamlOf(list, { indentSeq: false });

test.each([
  { form: "kubectl's YAML", text: kubectlYaml },
  { form: 'YAML with indented items', text: yamlOf(list) },
  { form: 'YAML with CRLF', text: kubectlYaml.replaceAll('\n', '\r\n') },
  { form: 'YAML with CR', text: kubectlYaml.replaceAll('\n', '\r') },
  {
    form: 'YAML with comments',
    text: kubectlYaml.replace(/^items:\n/m, 'items: # all\n\n').replace(/^- /gm, '# next\n- '),
  },
  { form: 'YAML with a directive', text: `%YAML 1.2\n---\n${kubectlYaml}...\n` },
  { form: 'YAML with another list before the items', text: yamlOf({ others: [1, 2], ...list }) },
  {
    form: 'YAML whose last item uses an anchor of the first',
    text: stringify({ ...list, items: objects.map((each) => ({ ...each, items: objects[0].items })) }),
  },
  { form: 'a bare YAML list', text: `---\n${yamlOf(objects)}` },
  { form: 'YAML documents', text: objects.map((each) => `---\n${yamlOf(each)}`).join('') },
  {
    form: 'YAML in brackets',
    text: `# "Ours\n---\n${yamlOf(list, { collectionStyle: 'flow', defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN' })}`,
  },
  { form: "kubectl's JSON", text: JSON.stringify(list, null, 4) },
  { form: 'JSON on one line', text: JSON.stringify({ others: [1, 2], ...list }) },
  { form: 'a bare JSON list', text: JSON.stringify(objects) },
  {
    form: 'appended JSON lists',
    text: [objects.slice(0, 99), objects.slice(99)]
      .map((items) => JSON.stringify({ ...list, items }))
      .join('\n'),
  },
  {
    form: 'JSON documents with nothing between them',
    text: objects.map((each) => JSON.stringify(each)).join(''),
  },
  {
    form: 'JSON lists and documents with spaces between them',
    text: [objects.slice(0, 99), ...objects.slice(99)]
      .map((each) => JSON.stringify(each, null, 1))
      .join(' \r\n'),
  },
  {
    form: 'a list that names the kind after its items',
    text: JSON.stringify({
      items: objects.map((each) => ({ ...each, kind: undefined })),
      kind: 'ConfigMapList',
    }),
  },
])('a long file of $form is read whole', async ({ text }) => {
  expect(await parse(text)).toEqual(objects);
});

test('YAML is parsed no further once time or memory is short', async () => {
  const stop = new AbortController();
  const check = () => stop.abort(new Error('stopped'));
  await expect(parse(`${kubectlYaml}: [`, { check, stop: stop.signal })).rejects.toThrow('stopped');
});

test('the memory that JSON may take is announced before it is parsed', async () => {
  const checkpoint = async (bytes) => bytes > 2 ** 20 && Promise.reject(new Error('too large'));
  await expect(parse(`[${'{},'.repeat(20_000)}{}]`, { checkpoint })).rejects.toThrow('too large');
  expect(await parse(JSON.stringify(list), { checkpoint })).toEqual(objects);
});

test('following many aliases can be stopped', async () => {
  const text = `a: &a [${'1,'.repeat(500)}]\nb: [${'*a,'.repeat(500)}]`;
  const checkpoint = async (bytes) => bytes !== undefined || Promise.reject(new Error('stopped'));
  await expect(parse(text, { checkpoint })).rejects.toThrow('stopped');
});

const nested = '['.repeat(9000) + ']'.repeat(9000);
const lastLine = kubectlYaml.split('\n').length;

test.each([
  {
    input: 'a mistake at the end of a long list',
    text: `${kubectlYaml}a: b: c`,
    says: `not valid YAML or JSON at line ${lastLine}:`,
  },
  {
    input: 'a mistake in a later document',
    text: `${kubectlYaml}---\na: b: c`,
    says: `not valid YAML or JSON at line ${lastLine + 1}:`,
  },
  {
    input: 'two long YAML lists without ---',
    text: kubectlYaml + kubectlYaml,
    says: 'with --- between YAML documents',
  },
  {
    input: 'a long JSON list that is truncated',
    text: JSON.stringify(list).slice(0, -60),
    says: 'not valid YAML or JSON',
  },
  {
    input: 'a JSON document that is truncated after a whole one',
    text: `${JSON.stringify(objects[0])}\n\n{"a": "b`,
    says: 'not valid YAML or JSON at line 4',
  },
  {
    input: 'an alias to another document',
    text: 'a: &a 1\n---\nb: *a',
    says: 'not valid YAML or JSON at line 3',
  },
  {
    input: 'deep JSON',
    text: JSON.stringify(configMap('odd', { data: 0 })).replace(':0', `:${nested}`),
    says: 'entry 1 (ConfigMap/odd) is nested over 1000 levels deep',
  },
  {
    input: 'deep YAML',
    text: `kind: ConfigMap\ndata: ${nested}`,
    says: 'the object at line 2 is nested over 1000 levels deep',
  },
  {
    input: 'an object without a UID',
    text: '{apiVersion: v1, kind: Pod, metadata: {name: a}}',
    says: 'entry 1 lacks the kind, name or uid',
  },
])('it refuses $input', async ({ text, says }) => {
  await expect(parse(text)).rejects.toThrow(says);
});

describe('where UIDs are optional', () => {
  const entry = (apiVersion, kind, metadata) => ({
    apiVersion,
    kind,
    metadata: { name: 'a', namespace: 'ci', ...metadata },
  });
  const read = async (entries) => withOwnerUids(await parse(stringify(entries), { uidsOptional: true }));
  const uidsOf = async (entries) => (await read(entries)).map(({ metadata }) => metadata.uid);
  const owners = [
    entry('batch/v1', 'Job', { namespace: 'other' }),
    entry('batch/v1', 'Job', {}),
    entry('example.com/v1', 'Job', {}),
    entry('v1', 'Pod', { uid: 'given' }),
    entry('v1', 'Node', { namespace: undefined }),
  ];

  test('each object gets its own UID, whatever its place in the file', async () => {
    const uids = await uidsOf(owners);
    expect([new Set(uids).size, uids[3]]).toEqual([5, 'given']);
    expect(await uidsOf(owners.toReversed())).toEqual(uids.toReversed());
  });

  test.each([
    { owner: 'in the same namespace', reference: { apiVersion: 'batch/v1', kind: 'Job' }, index: 1 },
    { owner: 'of the same group', reference: { apiVersion: 'example.com/v2', kind: 'Job' }, index: 2 },
    { owner: 'that has a UID', reference: { kind: 'Pod' }, index: 3 },
    { owner: 'that is cluster-scoped', reference: { apiVersion: 'v1', kind: 'Node' }, index: 4 },
    { owner: 'nowhere if it is absent', reference: { apiVersion: 'batch/v1', kind: 'CronJob' }, index: -1 },
    { owner: 'nowhere if it gives another UID', reference: { kind: 'Pod', uid: 'earlier' }, index: -1 },
  ])('a reference finds its owner $owner', async ({ reference, index }) => {
    const all = await read([
      ...owners,
      entry('v1', 'Secret', { ownerReferences: [{ name: 'a', ...reference }] }),
    ]);
    const [{ uid }] = all.at(-1).metadata.ownerReferences;
    expect([typeof uid, all.findIndex(({ metadata }) => metadata.uid === uid)]).toEqual(['string', index]);
  });
});
