import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, join } from 'node:path';

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'sweeper-tools');
const KUBERNETES = { conda: 'kubernetes-server=1.34' };

/** Where each program comes from if it is not installed. conda-forge has none of Prometheus's. */
const SOURCES = {
  etcd: { conda: 'etcd' },
  'kube-apiserver': KUBERNETES,
  'kube-controller-manager': KUBERNETES,
  kubectl: { conda: 'kubernetes-client=1.34' },
  helm: { conda: 'kubernetes-helm' },
  prometheus: { debian: 'prometheus' },
  promtool: { debian: 'promtool' },
  actionlint: { conda: 'actionlint' },
  openssl: { conda: 'openssl' },
  jq: { conda: 'jq' },
  bash: { conda: 'bash' },
  git: { conda: 'git' },
  pushgateway: { debian: 'prometheus-pushgateway' },
  age: { debian: 'age' },
  'age-keygen': { debian: 'age', program: 'age-keygen' },
};

export const ALL_TOOLS = Object.keys(SOURCES);

/** Only `npm run test:node` and the benchmark need these. */
const MORE_SOURCES = {
  kubelet: KUBERNETES,
  'kube-scheduler': KUBERNETES,
  node24: { conda: 'nodejs=24', program: 'node' },
};
const sourceOf = (name) => SOURCES[name] ?? MORE_SOURCES[name];

/** A test that gets this error is left out, and does not fail. */
export class MissingProgramError extends Error {
  override name = 'MissingProgramError';

  constructor(
    program,
    readonly reason,
  ) {
    super(`${program} is needed, and ${reason}. Put it on PATH or in KUBEBUILDER_ASSETS.`);
  }
}

export function onPath(name, folders = (process.env.PATH ?? '').split(delimiter)) {
  return folders
    .filter(Boolean)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

function run(command, args, cwd?) {
  const { status } = spawnSync(command, args, { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
  if (status !== 0) throw new Error(`${basename(command)} failed to install it`);
}

function startInstalling(what, folder) {
  console.error(`Installing ${what} into ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(CACHE, { recursive: true });
}

function installFromConda(spec, folder) {
  const conda =
    ['micromamba', 'mamba', 'conda'].map((name) => onPath(name)).find(Boolean) ?? process.env.MAMBA_EXE;
  if (!conda) throw new Error('there is no micromamba, mamba or conda to install it with');
  startInstalling(spec, folder);
  run(conda, [
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    folder,
    '--override-channels',
    '--channel',
    'conda-forge',
    spec,
  ]);
}

/** Unpacks packages into the cache, which needs no root and starts no service. `choose` is given `apt-cache`. */
function installFromDebian(name, folder, choose) {
  if (!onPath('apt-get')) throw new Error('there is no apt-get to install it with');
  startInstalling(name, folder);
  const lists = join(folder, 'lists');
  mkdirSync(join(lists, 'partial'), { recursive: true });
  const options = [
    '-qq',
    '-o',
    `Dir::State::Lists=${lists}`,
    '-o',
    `Dir::Cache=${lists}`,
    '-o',
    'APT::Sandbox::User=root',
  ];
  run('apt-get', [...options, 'update']);
  const packages = choose((...args) =>
    execFileSync('apt-cache', [...options.slice(1), ...args], { encoding: 'utf8' }),
  );
  run('apt-get', [...options, 'download', ...packages], folder);
  for (const file of readdirSync(folder).filter((each) => each.endsWith('.deb')))
    run('dpkg', ['--extract', file, '.'], folder);
  rmSync(lists, { recursive: true });
}

function cached(name, install) {
  const folder = join(CACHE, name.replace('=', '-'));
  // Written last, so that an interrupted installation is done again.
  const complete = join(folder, '.complete');
  if (!existsSync(complete)) {
    install(folder);
    writeFileSync(complete, '');
  }
  return folder;
}

/** The folder into which the chosen Debian packages are unpacked. */
export const unpacked = (name, choose) => cached(name, (folder) => installFromDebian(name, folder, choose));

function fromCache(name) {
  const { conda, debian, program = debian ?? name } = sourceOf(name);
  if (conda)
    return join(
      cached(conda, (folder) => installFromConda(conda, folder)),
      'bin',
      program,
    );
  // Up to Debian 12, promtool is part of the package `prometheus`.
  const choose = (aptCache) => [aptCache('search', '--names-only', `^${debian}$`) ? debian : 'prometheus'];
  return join(unpacked(debian, choose), 'usr/bin', program);
}

/** The path of a program: from KUBEBUILDER_ASSETS, from PATH, or installed into a cache. */
export function findTool(name) {
  // What the tests' setup could not install is not tried again.
  const knownReason = JSON.parse(process.env.TEST_MISSING_PROGRAMS ?? '{}')[name];
  if (knownReason) throw new MissingProgramError(name, knownReason);
  const { debian, program = debian } = sourceOf(name);
  try {
    return (
      onPath(name, [process.env.KUBEBUILDER_ASSETS]) ??
      onPath(name) ??
      (debian && onPath(program)) ??
      fromCache(name)
    );
  } catch (error) {
    throw new MissingProgramError(name, error.message);
  }
}
