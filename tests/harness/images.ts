import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { ROOT } from './paths';
import { mustRun } from './processes';
import { onPath } from './tools';

/** Builds images with buildah, in a storage of its own that is removed on exit. */

assert(onPath('buildah') && process.getuid() === 0, 'This needs buildah, and root.');
export const FOLDER = mkdtempSync(join(tmpdir(), 'sweeper-image-'));
process.on('exit', () => rmSync(FOLDER, { recursive: true, force: true }));
export const STORAGE = ['--storage-driver=vfs', `--root=${FOLDER}/storage`, `--runroot=${FOLDER}/run`];
export const buildah = async (...args) => (await mustRun('buildah', [...STORAGE, ...args])).trim();

export function copyInto(root, from, to) {
  cpSync(realpathSync(from), join(root, to), { recursive: true });
}

/** Copies a program, and the libraries that it loads. It looks for them in `libraryPath` first. */
export function copyProgram(root, program, to = `/bin/${basename(program)}`, libraryPath = '') {
  rmSync(join(root, to), { force: true });
  copyInto(root, program, to);
  const env = { PATH: process.env.PATH, LD_LIBRARY_PATH: libraryPath };
  // ldd fails for a static program.
  const loaded = execFileSync('sh', ['-c', 'ldd "$0" 2>&1 || true', program], { env, encoding: 'utf8' });
  for (const library of loaded.match(/(?<=^\t.*)\/\S+(?= \(0x)/gm) ?? [])
    copyInto(root, library, library.includes('/ld-') ? library : `/lib/${basename(library)}`);
}

/** Makes an image of what `fill` puts into its root, and gives its name. */
export async function makeImage(name, fill, ...config) {
  const container = await buildah('from', 'scratch');
  const root = await buildah('mount', container);
  mkdirSync(join(root, 'tmp'));
  fill(root);
  await buildah('config', '--env=PATH=/bin:/usr/bin', ...config, container);
  await buildah('commit', '--rm', container, name);
  return name;
}

/** The flags that build the Dockerfile with no registry: its bases are made of local programs, and its packages come from npm's cache. */
export async function standInBases(node = onPath('node')) {
  const runtime = await makeImage('localhost/runtime', (root) => copyProgram(root, node, '/bin/node'));
  const builder = await makeImage('localhost/builder', (root) => {
    for (const name of ['node', 'sh', 'mkdir', 'cp', 'chmod']) copyProgram(root, onPath(name));
    copyInto(root, dirname(dirname(realpathSync(onPath('npm')))), '/npm');
    copyInto(root, onPath('env'), '/usr/bin/env');
    symlinkSync('/npm/bin/npm-cli.js', join(root, 'bin/npm'));
  });
  const npm = async (key) => (await mustRun('npm', ['config', 'get', key])).trim();
  // The cache is keyed by the registry's address.
  writeFileSync(join(FOLDER, 'npmrc'), `offline=true\ncache=/cache\nregistry=${await npm('registry')}\n`);
  return [
    `--volume=${await npm('cache')}:/cache`,
    `--volume=${FOLDER}/npmrc:/npm/npmrc:ro`,
    `--build-arg=BUILD_IMAGE=${builder}`,
    `--build-arg=RUNTIME_IMAGE=${runtime}`,
  ];
}

export function buildSweeper(name, ...flags) {
  return buildah('build', '--isolation=chroot', '--pull-never', `--tag=${name}`, ...flags, ROOT);
}
