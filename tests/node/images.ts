import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../package.json';
import { buildah, buildSweeper, copyProgram, FOLDER, makeImage, standInBases } from '../harness/images';
import { ROOT } from '../harness/paths';
import { findTool } from '../harness/tools';

/** The name that `kubectl debug --image=busybox` asks for. */
export const BUSYBOX = 'docker.io/library/busybox:latest';
export const PAUSE = 'localhost/pause:1';

export function addBusybox(root, busybox) {
  copyProgram(root, busybox);
  const applets = execFileSync(busybox, ['--list'], { encoding: 'utf8' }).trim().split('\n');
  for (const name of applets.filter((each) => each !== 'busybox'))
    symlinkSync('busybox', join(root, 'bin', name));
}

async function baseFlags() {
  const [, base] = /^ARG RUNTIME_IMAGE=(.*)/m.exec(readFileSync(join(ROOT, 'Dockerfile'), 'utf8'));
  try {
    await buildah('pull', '--retry=0', `docker.io/library/${base}`);
    return [];
  } catch {
    console.log(
      `note: ${base} cannot be fetched, so the image is built on a stand-in made of conda-forge's Node 24.`,
    );
    return standInBases(findTool('node24'));
  }
}

/** Builds the images that the node needs, and gives the folder with their archives. */
export async function buildImages(busybox) {
  const sweeper = `localhost/sweeper:${version}`;
  await buildSweeper(sweeper, ...(await baseFlags()), `--build-arg=VERSION=${version}`);
  await makeImage(BUSYBOX, (root) => addBusybox(root, busybox));
  const pause = ['--entrypoint=["/bin/sleep", "2147483647"]', '--user=65535:65535'];
  await makeImage(PAUSE, (root) => addBusybox(root, busybox), ...pause);
  const folder = join(FOLDER, 'archives');
  mkdirSync(folder);
  for (const [index, name] of [PAUSE, BUSYBOX, sweeper].entries())
    await buildah('push', name, `docker-archive:${folder}/${index}.tar:${name}`);
  return folder;
}
