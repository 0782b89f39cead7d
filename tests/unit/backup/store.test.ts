import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, describe, expect, jest, test } from '@jest/globals';
import { bech32 } from '@scure/base';
import { detailsOf, fileOf, listBackups } from '../../../src/backup/catalog';
import { decryptBackup, readIdentities } from '../../../src/backup/decrypt';
import { BackupError } from '../../../src/backup/error';
import { temporaryName } from '../../../src/backup/file-names';
import { parseBackupKey } from '../../../src/config/backup-key';
import { InvalidValue, Problems } from '../../../src/util/problems';
import { DAY, DELETION, FIXTURE, FIXTURE_IDENTITY, openStore, RUN_ID } from '../../harness/backups';
import { NOW, secret, SECRET_BASE64, times } from '../../harness/objects';

const identityText = fs.readFileSync(FIXTURE_IDENTITY, 'utf8');
const [KEY] = /age1\w+/.exec(identityText);
const [PRIVATE_KEY] = /AGE-SECRET-KEY-\w+/.exec(identityText);

const root = fs.mkdtempSync(join(tmpdir(), 'sweeper-'));
const newFolder = () => fs.mkdtempSync(join(root, 'backups-'));
afterAll(() => fs.rmSync(root, { recursive: true }));
afterEach(() => void jest.restoreAllMocks());

function revision(resourceVersion, metadata = {}, name = 'job-1') {
  const object = secret(name, { namespace: 'ci' });
  return { ...object, metadata: { ...object.metadata, resourceVersion, ...metadata } };
}

async function contentsOf(folder) {
  const identities = await readIdentities(FIXTURE_IDENTITY);
  const backups = await listBackups(folder, () => true, new Problems());
  return Promise.all(backups.map((backup) => decryptBackup(fileOf(backup), identities)));
}

/** A folder, and the stores of two runs that started on it at the same time. */
async function twoRuns() {
  const folder = newFolder();
  return { folder, a: await openStore(folder, KEY), b: await openStore(folder, KEY) };
}

function failCalls(name, code) {
  const error = Object.assign(new Error(code), { code });
  jest.spyOn(fs as any, name).mockImplementation((...args: any[]) => args.at(-1)(error));
}

async function fileHandlePrototype() {
  const handle = await fs.promises.open(root);
  await handle.close();
  return Object.getPrototypeOf(handle);
}

describe('a backup', () => {
  test('is one private file with a readable header and no readable value', async () => {
    const folder = join(newFolder(), 'not/yet');
    const object = revision('7', { annotations: { copy: SECRET_BASE64 } });
    await (await openStore(folder, KEY)).save(object, { ...DELETION, deletedWith: 'Job/x' });
    const [backup] = await listBackups(folder, () => true, new Problems());
    expect(fs.readdirSync(folder)).toEqual([`${object.metadata.uid}.7.age`]);
    expect(fs.statSync(fileOf(backup)).mode & 0o777).toBe(0o600);
    expect(fs.readFileSync(fileOf(backup), 'latin1')).not.toContain(SECRET_BASE64);
    expect(detailsOf(backup)).toMatchObject({
      runId: RUN_ID,
      kind: 'Secret',
      namespace: 'ci',
      name: 'job-1',
      rule: 'ci',
      deletedWith: 'Job/x',
    });
    expect(Date.parse(backup.expiresAt) / 1000).toBe(NOW + 30 * DAY);
    expect(await contentsOf(folder)).toEqual([object]);
  });

  test('keeps long names, unusual UIDs, large values and 64-bit integers', async () => {
    const { folder, a } = await twoRuns();
    const uids = ['../../x', 'a/b', 'A', 'a', '', 'ü \n', 'x'.repeat(2000)];
    const objects = uids.map((uid, index) => revision('../1', { uid }, `${index}`.repeat(253)));
    Object.assign(objects[0], { data: { big: 'x'.repeat(140_000) }, count: 2n ** 62n + 1n });
    await Promise.all(objects.map((object) => a.save(object, DELETION)));
    expect(await contentsOf(folder)).toEqual(objects);
  });

  test('is refused if its header could not be read back', async () => {
    const { folder, a } = await twoRuns();
    await expect(a.save(revision('1', { uid: 'x'.repeat(40_000) }), DELETION)).rejects.toThrow(BackupError);
    expect(fs.readdirSync(folder)).toEqual([]);
  });

  test('is flushed before it has its name, and its name is flushed before save resolves', async () => {
    const { folder, a } = await twoRuns();
    const namedAtFlush = [];
    const countNamed = async () => {
      namedAtFlush.push(fs.readdirSync(folder).filter((name) => name.endsWith('.age')).length);
    };
    jest.spyOn(fs, 'fsync').mockImplementation((_, done) => void countNamed().then(() => done(null)));
    jest.spyOn(await fileHandlePrototype(), 'sync').mockImplementation(countNamed);
    await a.save(revision('1'), DELETION);
    expect(namedAtFlush).toEqual([0, 1]);
  });

  test('of format version 1 still opens', async () => {
    const contents = await contentsOf(FIXTURE);
    expect(contents).toMatchObject([
      { kind: 'Secret', metadata: { name: 'job-1' }, data: { token: 'Zml4dHVyZQ==' } },
    ]);
  });
});

describe('discard', () => {
  test('removes the backup of an object that was not deleted', async () => {
    const { folder, a } = await twoRuns();
    await (await a.save(revision('1'), DELETION)).discard();
    expect(fs.readdirSync(folder)).toEqual([]);
  });

  test.each([0, 1])('by run %i of two keeps the backup that the other run needs', async (refused) => {
    const { folder, a, b } = await twoRuns();
    const saved = [await a.save(revision('1'), DELETION), await b.save(revision('1'), DELETION)];
    await saved[refused].discard();
    expect(fs.readdirSync(folder)).toHaveLength(1);
    expect(await contentsOf(folder)).toEqual([revision('1')]);
  });

  test('keeps a backup that another run writes between the check and the removal', async () => {
    const { folder, a, b } = await twoRuns();
    const saved = await a.save(revision('1'), DELETION);
    const { rename } = fs.promises;
    const spy = jest.spyOn(fs.promises, 'rename').mockImplementationOnce(async (from, to) => {
      await b.save(revision('1'), DELETION);
      await rename(from, to);
    });
    await saved.discard();
    expect(spy).toHaveBeenCalled();
    expect(fs.readdirSync(folder)).toEqual([`${revision('1').metadata.uid}.1.age`]);
  });

  test('loses nothing while two runs save the same objects at once', async () => {
    const { folder, a, b } = await twoRuns();
    const objects = times(20, (index) => revision('1', {}, `job-${index}`));
    await Promise.all(
      objects.flatMap((object) => [
        a.save(object, DELETION).then((saved) => saved.discard()),
        b.save(object, DELETION),
      ]),
    );
    expect(await listBackups(folder, () => true, new Problems())).toHaveLength(20);
  });
});

describe('another revision of a saved object', () => {
  test('replaces the older one of a killed run, and then cannot be discarded', async () => {
    const { folder, a } = await twoRuns();
    await a.save(revision('9'), DELETION);
    await (await (await openStore(folder, KEY)).save(revision('10'), DELETION)).discard();
    expect(fs.readdirSync(folder)).toHaveLength(1);
    expect(await contentsOf(folder)).toEqual([revision('10')]);
  });

  test('never replaces a newer one', async () => {
    const { folder, a } = await twoRuns();
    await a.save(revision('10'), DELETION);
    const late = await (await openStore(folder, KEY)).save(revision('9'), DELETION);
    expect(await contentsOf(folder)).toEqual([revision('10')]);
    await late.discard();
    expect(fs.readdirSync(folder)).toHaveLength(1);
  });

  test.each(['1', '2'])(
    'that meets a full disk as revision %s leaves the first backup whole',
    async (version) => {
      const { folder, a } = await twoRuns();
      await a.save(revision('1'), DELETION);
      failCalls('fsync', 'ENOSPC');
      await expect(a.save(revision(version), DELETION)).rejects.toThrow('the disk is full');
      expect(fs.readdirSync(folder)).toHaveLength(1);
      expect(await contentsOf(folder)).toEqual([revision('1')]);
    },
  );
});

describe('opening the store', () => {
  test('in a dry run leaves nothing behind', async () => {
    const parent = newFolder();
    expect(await openStore(join(parent, 'a/b'), KEY, { dryRun: true })).toBeUndefined();
    expect(fs.readdirSync(parent)).toEqual([]);
  });

  test.each([true, false])('refuses a file and a read-only folder (dry run: %s)', async (dryRun) => {
    const file = join(newFolder(), 'file');
    fs.writeFileSync(file, '');
    await expect(openStore(file, KEY, { dryRun })).rejects.toThrow('give --backup a folder');
    failCalls('open', 'EROFS');
    await expect(openStore(newFolder(), KEY, { dryRun })).rejects.toThrow('read-only');
  });

  test('refuses a key that would give every backup the same, known secret', async () => {
    const zero = bech32.encodeFromBytes('age', new Uint8Array(32));
    await expect(openStore(newFolder(), zero)).rejects.toThrow(BackupError);
  });
});

test('removeExpired removes expired backups and old temporary files, and no other file', async () => {
  const { folder, a } = await twoRuns();
  const [old, fresh] = [revision('1'), revision('1', {}, 'job-2')];
  await a.save(old, { ...DELETION, now: NOW - 30 * DAY });
  await a.save(fresh, { ...DELETION, now: NOW - 30 * DAY + 1 });
  const expired = fs.readFileSync(join(folder, `${old.metadata.uid}.1.age`), 'latin1');
  const others = {
    'copy.age': expired,
    'notes.tmp': '',
    [`${old.metadata.uid}.2.age`]: 'not a backup',
    [`${old.metadata.uid}.3.age`]: expired.replace('sweeper-backup 1', 'sweeper-backup 2'),
  };
  for (const [name, content] of Object.entries({ ...others, [temporaryName()]: '' })) {
    fs.writeFileSync(join(folder, name), content, 'latin1');
    fs.utimesSync(join(folder, name), 0, 0);
  }
  const beingWritten = temporaryName();
  fs.writeFileSync(join(folder, beingWritten), '');
  expect(await a.removeExpired(NOW, () => true)).toBe(1);
  expect(fs.readdirSync(folder).sort()).toEqual(
    [...Object.keys(others), beingWritten, `${fresh.metadata.uid}.1.age`].sort(),
  );
});

describe('removeExpired, among five expired backups,', () => {
  async function expired(stop?) {
    const folder = newFolder();
    const store = await openStore(folder, KEY, {}, stop);
    for (const name of 'abcde')
      await store.save(revision('1', {}, name), { ...DELETION, now: NOW - 31 * DAY });
    return { store, left: () => fs.readdirSync(folder).length };
  }

  test('leaves the rest when its time is over', async () => {
    const { store, left } = await expired();
    expect(await store.removeExpired(NOW, () => left() > 3)).toBe(2);
    expect(left()).toBe(3);
  });

  test('ends with the reason of a stop', async () => {
    const stop = new AbortController();
    const { store, left } = await expired(stop.signal);
    const removing = store.removeExpired(NOW, () => (stop.abort(new Error('stopped')), true));
    await expect(removing).rejects.toThrow('stopped');
    expect(left()).toBe(4);
  });
});

test('parseBackupKey accepts a public key with spaces around it', () => {
  expect(parseBackupKey(` ${KEY}\r\n`)).toBe(KEY);
});

test.each([
  ['a private key', PRIVATE_KEY, /^is a private key/],
  ['a whole identity file', identityText, /^is a private key/],
  ['a key with a typo', KEY.slice(0, -1) + (KEY.endsWith('q') ? 'p' : 'q'), /typo/],
  ['a short key', bech32.encodeFromBytes('age', new Uint8Array(31)), /not an age public key/],
  ['an SSH key', 'ssh-ed25519 AAAA', /SSH/],
])('parseBackupKey refuses %s without quoting it', (_, text, message) => {
  expect(() => parseBackupKey(text)).toThrow(InvalidValue);
  expect(() => parseBackupKey(text)).toThrow(message);
  expect(() => parseBackupKey(text)).not.toThrow(text.slice(-10));
});
