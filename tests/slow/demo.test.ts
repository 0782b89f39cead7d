import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { CONTROL_PLANE_TOOLS } from '../harness/control-plane';
import { ROOT } from '../harness/paths';
import { eventually, start } from '../harness/processes';
import { findTool } from '../harness/tools';

const folder = mkdtempSync(join(tmpdir(), 'sweeper-demo-'));
// Without one of these, the demo shows less than these tests expect.
beforeAll(() => [...CONTROL_PLANE_TOOLS, 'helm'].forEach((name) => findTool(name)));
afterAll(() => rmSync(folder, { recursive: true }));

const startDemo = () =>
  start(process.execPath, ['--import', 'tsx', 'tests/demo/main.ts'], {
    cwd: ROOT,
    env: { ...process.env, TMPDIR: folder },
  });
const planesLeft = () => readdirSync(folder).filter((name) => name.startsWith('sweeper-plane-'));

test('the demo deletes the dead objects, restores a Secret, shows what the README shows, and cleans up', async () => {
  const { code, stdout, stderr } = await startDemo().ended;
  expect([code, stderr, planesLeft()]).toEqual([0, expect.not.stringContaining('sweeper'), []]);
  expect(stdout).toContain('deleted:   exactly the 326 dead objects');
  expect(stdout).toMatch(/restored: .*\n$/);
  const [, shown] = /```\n(\$ sweeper scan[^`]*)```/.exec(readFileSync(join(ROOT, 'README.md'), 'utf8'));
  const withoutPort = (text) => text.replace(/127\.0\.0\.1:\d+/g, '');
  expect(withoutPort(stdout)).toContain(withoutPort(shown));
});

test('on Ctrl-C the demo stops its servers and removes their files', async () => {
  const { child, output, ended } = startDemo();
  const [server] = await eventually('the scan', () => /https:\/\/127.0.0.1:\d+/.exec(output.stdout));
  child.kill('SIGINT');
  expect([(await ended).code, planesLeft()]).toEqual([130, []]);
  await eventually('the port to close', () =>
    fetch(server).catch((error) => error.cause?.code === 'ECONNREFUSED'),
  );
});
