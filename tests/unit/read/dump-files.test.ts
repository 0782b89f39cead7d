import { mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { readDump } from '../../../src/read/dump-files';
import { Problems } from '../../../src/util/problems';
import { pod, times } from '../../harness/objects';

const root = mkdtempSync(join(tmpdir(), 'sweeper-dump-'));
afterAll(() => rmSync(root, { recursive: true }));

function folderWith(files) {
  const folder = mkdtempSync(join(root, 'dump-'));
  for (const [name, content] of Object.entries<any>(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

async function read(path) {
  const problems = new Problems();
  const budget = { stop: new AbortController().signal, check() {}, async checkpoint() {} };
  const objects = await readDump(path, budget, false, problems);
  return {
    objects,
    names: objects.map(({ metadata }) => metadata.name).sort(),
    notices: [...problems.notices],
  };
}

const listOf = (...items) => JSON.stringify({ apiVersion: 'v1', kind: 'PodList', items }, null, 4);
function revision(resourceVersion) {
  const { metadata, ...rest } = pod('twice');
  return { ...rest, metadata: { ...metadata, resourceVersion } };
}

test('a folder is read however deep, each object once, and one notice names what is skipped', async () => {
  const folder = folderWith({
    'a/pods.json': listOf(pod('a'), revision('10')),
    'b/c/pod.YAML': stringify(pod('b')),
    'b/old.yml': stringify(revision('9')),
    'b/logs.txt': listOf(pod('in-a-log')),
    'empty.yaml': gzipSync('binary'),
    'template.yaml': 'kind: {{ .Values.kind }}: x',
    'version.json': '{"major": "1"}',
  });
  const { objects, names, notices } = await read(folder);
  expect(names).toEqual(['a', 'b', 'twice']);
  expect(objects.find(({ metadata }) => metadata.name === 'twice').metadata.resourceVersion).toBe('10');
  expect(notices).toEqual([expect.stringContaining('3 files (empty.yaml, template.yaml, version.json)')]);
});

test('no link in a folder is followed', async () => {
  const outside = folderWith({ 'pods.json': listOf(pod('outside')) });
  const folder = folderWith({ 'pods.json': listOf(pod('inside')) });
  symlinkSync(outside, join(folder, 'folder'));
  symlinkSync(join(outside, 'pods.json'), join(folder, 'file.json'));
  symlinkSync(folder, join(folder, 'loop'));
  expect(await read(folder)).toMatchObject({
    names: ['inside'],
    notices: [expect.stringContaining('3 symbolic links')],
  });
});

test.each(['\n', '\r\n'])(
  'the logs in the output of cluster-info dump are left out (%j)',
  async (lineEnd) => {
    const logs = (name, text) =>
      `==== START logs for container main of pod ci/${name} ====\n${text}==== END logs for container main of pod ci/${name} ====\n`;
    const text = [
      `${listOf(pod('a'))}\n`,
      logs('a', `${JSON.stringify(pod('logged'))}\n\0 }{ ---\n${logs('other', '')}no line end`),
      logs('b', ''),
      listOf(pod('b')),
    ].join('');
    const folder = folderWith({ 'dump.txt': text.replaceAll('\n', lineEnd) });
    expect((await read(join(folder, 'dump.txt'))).names).toEqual(['a', 'b']);
  },
);

test.each<any>([
  [
    'a list that was cut off',
    { 'pods.json': listOf(pod('a')).slice(0, -30) },
    '',
    /pods\.json: it is not valid/,
  ],
  [
    'a list that was cut off early',
    { 'pods.json': listOf(pod('a')).slice(0, 40) },
    '',
    /pods\.json: it is not valid/,
  ],
  [
    'a pod without its name',
    { 'pods.json': listOf({ metadata: { uid: 'a' } }) },
    '',
    /lacks the kind, name or uid/,
  ],
  ['a folder with no object', { 'a.json': '{}', 'bundle.tgz': '' }, '', /no \.json.* unpack any archive/],
  ['an archive', { 'bundle.tar.gz': gzipSync('a') }, 'bundle.tar.gz', /it is an archive: unpack it/],
  ['an archive with another name', { bundle: gzipSync('a') }, 'bundle', /unpack it if it is an archive/],
  ['a path that does not exist', {}, 'missing', /there is no such file/],
  [
    'too many files',
    Object.fromEntries(times(20_001, String).map((name) => [name, ''])),
    '',
    /more than the limit of 20,000 files/,
  ],
])('it refuses %s', async (_, files, name, message) => {
  await expect(read(join(folderWith(files), name))).rejects.toThrow(message);
});

test('the files of a folder have one limit of size together', async () => {
  const folder = folderWith({ 'a.json': '', 'b/b.json': '' });
  for (const name of ['a.json', 'b/b.json']) truncateSync(join(folder, name), 33 * 2 ** 20);
  await expect(read(folder)).rejects.toThrow('more than the limit of 64 MiB');
});
