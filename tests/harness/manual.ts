import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { uniqueName } from './cluster';
import { BIN, ROOT } from './paths';
import { isolatedEnv } from './sweeper';
import { findTool } from './tools';

/** The commands of each shell block of a page. */
export const blocksIn = (page) =>
  [...readFileSync(join(ROOT, page), 'utf8').matchAll(/```sh\n([^`]*)```/g)].map(([, block]) =>
    block
      .trim()
      .split(/(?<!\\)\n/)
      .map((command) => command.replace(/ +# .*/, '')),
  );

export const commandsIn = (page) => blocksIn(page).flat();

/** A folder like a checkout, in which sweeper is installed. */
export function shellOptions(cluster) {
  const cwd = join(cluster.address.folder, uniqueName('checkout'));
  mkdirSync(join(cwd, 'bin'), { recursive: true });
  const programs = {
    sweeper: BIN,
    'kubectl-sweeper': BIN,
    kubectl: findTool('kubectl'),
    helm: findTool('helm'),
  };
  for (const [name, path] of Object.entries(programs)) symlinkSync(path, join(cwd, 'bin', name));
  for (const name of ['chart', 'examples']) symlinkSync(join(ROOT, name), join(cwd, name));
  const image = { REPOSITORY: 'localhost/sweeper', DIGEST: `sha256:${'0'.repeat(64)}` };
  const PATH = join(cwd, 'bin') + delimiter + process.env.PATH;
  return { cwd, env: isolatedEnv({ PATH, HOME: cwd, KUBECONFIG: cluster.kubeconfig(), ...image }) };
}
