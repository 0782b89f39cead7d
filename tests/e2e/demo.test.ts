import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { ROOT } from '../harness/paths';
import { eventually, start } from '../harness/processes';

const folder = mkdtempSync(join(tmpdir(), 'sweeper-demo-'));
afterAll(() => rmSync(folder, { recursive: true }));

const startDemo = () =>
  start(process.execPath, ['--import', 'tsx', 'tests/demo.ts'], {
    cwd: ROOT,
    env: { ...process.env, TMPDIR: folder },
  });
const planesLeft = () => readdirSync(folder).filter((name) => name.startsWith('sweeper-plane-'));

test('the demo sweeps its 699 leftovers, shows what the README shows, and cleans up', async () => {
  const { code, stdout } = await startDemo().ended;
  expect([code, planesLeft()]).toEqual([0, []]);
  expect(stdout).toContain('deleted:   exactly the 699 leftovers');
  const [totals] = /^OUTCOME[^]*?\n\n/m.exec(stdout);
  expect(readFileSync(join(ROOT, 'README.md'), 'utf8')).toContain(totals.trim());
});

test('on Ctrl-C the demo stops its servers and removes their files', async () => {
  const { child, output, ended } = startDemo();
  const [server] = await eventually('the dry run', () => /https:\/\/127.0.0.1:\d+/.exec(output.stdout));
  child.kill('SIGINT');
  expect([(await ended).code, planesLeft()]).toEqual([130, []]);
  await eventually('the port to close', () =>
    fetch(server).catch((error) => error.cause?.code === 'ECONNREFUSED'),
  );
});
