import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { version } from '../../package.json';
import { sharedCluster } from '../harness/cluster';
import { secret } from '../harness/objects';
import { ROOT } from '../harness/paths';
import { mustRun } from '../harness/processes';
import { isolatedEnv } from '../harness/sweeper';
import { findTool } from '../harness/tools';

const cluster = sharedCluster();
const folder = mkdtempSync(join(tmpdir(), 'sweeper-install-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** Without what `npm test` sets, as in a user's shell. */
const env = Object.fromEntries(
  Object.entries({ ...process.env, PATH: process.env.PATH.replace(/[^:]*node_modules[^:]*:/g, '') }).filter(
    ([name]) => !/^(npm_(?!config_(registry|cache|userconfig)$)|INIT_CWD$)/.test(name),
  ),
);

const NOT_SOURCE = /^(node_modules|dist|tests|reports|\.git|\.stryker-tmp)$/;
const SOURCE_ENTRIES = readdirSync(ROOT).filter((entry) => !NOT_SOURCE.test(entry));

/** Packing builds, which must not happen in the checkout while other tests run its bundle. */
function copyOfSource(name, entries = SOURCE_ENTRIES) {
  const copy = join(folder, name);
  for (const entry of entries) cpSync(join(ROOT, entry), join(copy, entry), { recursive: true });
  return copy;
}

function bytesIn(path) {
  const entries = readdirSync(path, { recursive: true, encoding: 'utf8' });
  return entries.reduce((sum, entry) => sum + statSync(join(path, entry)).size, 0);
}

const noticesIn = (path) =>
  ['LICENSE', 'dist/LICENSES.txt', 'dist/sbom.cdx.json'].map((file) =>
    readFileSync(join(path, file), 'utf8'),
  );

async function tarball() {
  const cwd = copyOfSource('to-pack');
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  await mustRun('npm', ['pack'], { cwd, env });
  return join(cwd, `kubectl-sweeper-${version}.tgz`);
}

async function gitUrl() {
  const cwd = copyOfSource('to-clone');
  const identity = [
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    '-c',
    'commit.gpgsign=false',
  ];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'Source']])
    await mustRun(findTool('git'), args, { cwd });
  return `git+file://${cwd}`;
}

test.concurrent.each([
  { source: 'a tarball', prepare: tarball },
  { source: 'a git URL', prepare: gitUrl },
])(
  'it installs from $source in under 10 MB with its SBOM, and runs as sweeper and as kubectl sweeper',
  async ({ prepare }) => {
    const prefix = mkdtempSync(join(folder, 'prefix-'));
    await mustRun(
      'npm',
      ['install', '--global', '--prefix', prefix, '--prefer-offline', '--no-audit', await prepare()],
      {
        cwd: folder,
        env,
      },
    );

    const installed = join(prefix, 'lib/node_modules/kubectl-sweeper');
    expect(bytesIn(installed)).toBeLessThan(10_000_000);
    expect(readdirSync(installed)).not.toContain('node_modules');
    expect(noticesIn(installed)).toEqual(noticesIn(ROOT));

    const objects = [secret('sg-executor-job-batches-1-secrets')];
    const namespace = await cluster.namespace(objects);
    const PATH = [join(prefix, 'bin'), dirname(process.execPath), process.env.PATH].join(delimiter);
    const options = {
      cwd: folder,
      env: isolatedEnv({ PATH, KUBECONFIG: cluster.kubeconfig({ namespace }) }),
    };
    expect(await mustRun('sweeper', ['--version'], options)).toBe(`${version}\n`);
    const dump = join(installed, 'examples/dump.yaml');
    expect(await mustRun('sweeper', ['scan', '--from', dump], options)).toMatch(/^sourcegraph +delete 4/m);
    await mustRun(
      findTool('kubectl'),
      ['sweeper', 'run', '--strict', '--metrics-file', 'metrics.prom'],
      options,
    );
    expect(await cluster.deletedOf(objects, namespace)).toEqual(['Secret/sg-executor-job-batches-1-secrets']);
  },
  600_000,
);

// `npm run test:image` builds the image itself, which needs root.
test("the Dockerfile's build step works on what .dockerignore lets in, and gives the CLI and its SBOM", async () => {
  const allowed = readFileSync(join(ROOT, '.dockerignore'), 'utf8').match(/(?<=^!).+/gm);
  const cwd = copyOfSource('image-context', allowed);
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  const [step] = /(?<=^RUN )npm run build(.*\\\n)*.*/m.exec(readFileSync(join(ROOT, 'Dockerfile'), 'utf8'));

  // The step ends by making the folder read-only, which would keep this test from removing it.
  await mustRun('sh', ['-c', `${step.replaceAll('/app', './app')} && chmod -R u+w app`], { cwd, env });

  expect(noticesIn(join(cwd, 'app'))).toEqual(noticesIn(ROOT));
  expect(await mustRun(process.execPath, ['app/bin/sweeper.js', '--version'], { cwd })).toBe(`${version}\n`);
});
