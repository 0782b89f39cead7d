import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../harness/paths';
import { showChart, sweeperIn } from './commands';

const DUMP = 'examples/dump.yaml';

/** The steps that need no API server. */
export async function demoOnDump({ hasHelm }) {
  console.log(
    `No API server can be started here, so this demo reads ${DUMP}. Your own cluster is not touched.`,
  );
  const folder = mkdtempSync(join(tmpdir(), 'sweeper-dump-'));
  process.on('exit', () => rmSync(folder, { recursive: true })).on('SIGINT', () => process.exit(130));
  cpSync(join(ROOT, DUMP), join(folder, DUMP));

  const sweeper = sweeperIn(folder);
  await sweeper(`scan --from ${DUMP}`);
  console.log((await sweeper(`scan --from ${DUMP} --suggest`, { saveTo: 'rules.yaml' })).trimEnd());
  await sweeper(`run --from ${DUMP} --config rules.yaml`, { totalsOnly: true });
  await sweeper(`explain secret/sg-executor-job-batches-42-secrets --from ${DUMP} --config rules.yaml`);
  if (hasHelm) await showChart(folder);
}
