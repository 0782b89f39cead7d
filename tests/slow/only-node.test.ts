import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import { ROOT } from '../harness/paths';
import { start } from '../harness/processes';
import { onPath } from '../harness/tools';

const folder = mkdtempSync(join(tmpdir(), 'sweeper-only-node-'));
afterAll(() => rmSync(folder, { recursive: true }));

const DEMO = ['--import', 'tsx', 'tests/demo/main.ts'];
const INSTALL_PROGRAMS = ['--import', 'tsx', 'tests/install-programs.ts'];
// Not `npm test`, whose build would replace the bundle that other tests are running.
const E2E_TESTS = ['node_modules/jest/bin/jest.js', '--selectProjects', 'e2e', '--runInBand'];
const WHAT_IS_MISSING =
  /missing:\n +etcd, kube-apiserver, .*helm.*: there is no micromamba[^]*To get them, put/;

/** The environment of a machine that has Node, the programs of every Unix system, and an empty home folder. */
function bareMachine(variables = {}) {
  const home = mkdtempSync(join(folder, 'home-'));
  const bin = join(home, 'bin');
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, 'node'));
  for (const name of ['sh', 'env', 'mkfifo']) symlinkSync(onPath(name), join(bin, name));
  // Jest keeps its compiled files under TMPDIR.
  return { HOME: home, PATH: bin, TMPDIR: tmpdir(), ...variables };
}

const node = (args, env) => start(process.execPath, args, { cwd: ROOT, env }).ended;

describe('on a machine that has only Node', () => {
  test('the demo runs on the bundled dump, says what it left out, and cleans up', async () => {
    const TMPDIR = mkdtempSync(join(folder, 'tmp-'));
    const { code, stdout, stderr } = await node(DEMO, bareMachine({ TMPDIR }));

    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(stdout).toMatch(/\$ sweeper scan --from examples\/dump.yaml\n[^]*^sourcegraph +delete 4/m);
    expect(stdout).toMatch(/\$ sweeper run [^]*would delete +Job[^]*\$ sweeper explain [^]*in-use/);
    expect(stdout).toMatch(/left out:\n.*on a real API server\n.*the Helm chart\n/);
    expect(stdout).toMatch(WHAT_IS_MISSING);
    expect(readdirSync(TMPDIR).filter((name) => name.startsWith('sweeper-'))).toEqual([]);
  });

  test('the demo also runs if the programs cannot be fetched', async () => {
    const env = bareMachine();
    writeFileSync(join(env.PATH, 'micromamba'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
    expect(await node(DEMO, env)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('etcd, kube-apiserver, helm: micromamba failed to install it'),
    });
  });

  test('the tests that need no program pass, and the others are counted as left out', async () => {
    const file = join(folder, 'results.json');
    const { code, stderr } = await node([...E2E_TESTS, '--json', '--outputFile', file], bareMachine());

    expect({ code, failures: stderr.match(/^ +● .*/gm) }).toEqual({ code: 0, failures: null });
    const { testResults, numPendingTests } = JSON.parse(readFileSync(file, 'utf8'));
    const tests = testResults.flatMap(({ assertionResults }) => assertionResults);
    expect(Object.fromEntries(tests.map(({ title, status }) => [title, status]))).toMatchObject({
      'dump.yaml gives a decision with no cluster': 'passed',
      'deletes the dead, keeps the live, and says why': 'pending',
      'a rules file is a values file': 'pending',
    });
    expect(stderr).toContain(`${numPendingTests} tests were left out`);
    expect(stderr).toMatch(WHAT_IS_MISSING);
  }, 600_000);
});

describe('with the variables of .ci/run, a missing program is a failure', () => {
  const exported = [...readFileSync(join(ROOT, '.ci/run'), 'utf8').matchAll(/^export (\w+)=(\w+)$/gm)];
  const variables = Object.fromEntries(exported.map(([, name, value]) => [name, value]));

  test.each([
    { of: 'the installation', args: INSTALL_PROGRAMS },
    { of: 'the tests', args: E2E_TESTS },
    { of: 'the demo', args: DEMO },
  ])('of $of', async ({ args }) => {
    expect(await node(args, bareMachine(variables))).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(WHAT_IS_MISSING),
    });
  });
});
