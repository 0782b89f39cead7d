import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { FIXTURE_IDENTITY } from '../harness/backups';
import { BACKUP_KEY } from '../harness/helm';
import { markupMaps } from '../harness/objects';
import { findTool } from '../harness/tools';
import { fill, orphans } from './fixtures';
import { expecting, measureSweeper, mib, s } from './measure';

/** Copies of one backup that have expired. Only their headers are read, so they need not decrypt. */
function fillFolder(folder, original, count) {
  const [uid] = /(?<="uid":")[^"]+/.exec(original);
  const expired = original.replace(/(?<="expiresAt":")\d{4}/, '2000');
  mkdirSync(folder);
  for (let index = 0; index < count; index++) {
    const own = randomUUID();
    const text = expired.replace(uid, own).replace(/(?<="name":"[^"]*)\d+/, String(index));
    writeFileSync(join(folder, `${own}.1.age`), text, 'latin1');
  }
}

export const BACKUPS = {
  async *markup({ cluster }) {
    const backup = `--backup ${join(cluster.address.folder, 'large')} --backup-key ${BACKUP_KEY}`;
    const args = `run -n ${await fill(cluster, markupMaps(17))} --prefix job- --kinds cm --references jobs ${backup}`;
    const env = { PATH: dirname(findTool('node24')) };
    const run = await expecting('done', 17, measureSweeper(cluster, args, { env }));
    yield [
      '--backup of 17 ConfigMaps of 950 kB of markup, on Node 24',
      'at most 100 MiB',
      `${mib(run.mib)}, ${s(run.seconds)}`,
      run.mib <= 100,
    ];
  },

  async *backups({ cluster }) {
    const [few, many] = ['few', 'many'].map((name) => join(cluster.address.folder, name));
    const sweeping = async (folder, more) =>
      `run -n ${await fill(cluster, orphans(200))} --backup ${folder} --backup-key ${BACKUP_KEY} ${more}`;
    const { report } = await expecting('done', 200, measureSweeper(cluster, await sweeping(few, '--strict')));
    const undo = `restore --all --run ${report.runId} --backup ${few} --identity ${FIXTURE_IDENTITY}`;
    const restored = await measureSweeper(cluster, undo);
    const created = restored.report.backups.filter(({ result }) => result === 'created').length;
    yield [
      'restore --all of 200 Secrets',
      'at most 5 s',
      s(restored.seconds),
      created === 200 && restored.seconds <= 5,
    ];

    fillFolder(many, readFileSync(join(few, readdirSync(few)[0]), 'latin1'), 100_000);
    const listed = await measureSweeper(cluster, `restore --backup ${many}`);
    yield [
      'listing 100,000 backups',
      'at most 128 MiB',
      `${mib(listed.mib)}, ${s(listed.seconds)}`,
      listed.report.backups.length === 100_000 && listed.mib <= 128,
    ];

    const run = await expecting('done', 200, measureSweeper(cluster, await sweeping(many, '--timeout 20s')));
    yield [
      '200 orphans beside 100,000 expired backups, with --timeout 20s',
      'all are deleted within 128 MiB',
      `${mib(run.mib)}, ${s(run.seconds)}; ${100_200 - readdirSync(many).length} backups removed`,
      run.mib <= 128,
    ];
  },
};
