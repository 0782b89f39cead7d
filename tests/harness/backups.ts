import { join } from 'node:path';
import { openBackupStore } from '../../src/backup/store';
import { NOW } from './objects';
import { ROOT } from './paths';

export const FIXTURE = join(ROOT, 'tests/fixtures/backup-v1');
export const FIXTURE_IDENTITY = join(FIXTURE, 'test-only-identity.txt');
export const RUN_ID = '20270131T120000Z-3fa9c1';
export const DAY = 86_400;
export const DELETION = { rule: 'ci', reason: { code: 'orphan', message: 'nothing uses it' }, now: NOW };

/** The store of one run. */
export function openStore(folder, key, options = {}, stop?) {
  const defaults = { keepSeconds: 30 * DAY, server: 'https://cluster.example', dryRun: false, runId: RUN_ID };
  return openBackupStore({ folder, key, ...defaults, ...options }, stop);
}
