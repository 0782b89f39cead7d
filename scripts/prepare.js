// Runs before the build when npm installs from git. It is JavaScript, since nothing may be there to compile it.
//
// To prepare a git dependency, npm clones it and runs `npm install` in the clone. Under `--global` that inner
// install is global too: it fetches no dependencies, and leaves a link to the temporary clone where the package belongs.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const { env, execPath, platform } = process;

if (env.npm_config_global === 'true' && !existsSync('node_modules')) {
  const local = ['--global=false', '--location=project', '--prefix=.', '--include=dev', '--ignore-scripts'];
  execFileSync(execPath, [env.npm_execpath, 'ci', ...local], { stdio: 'inherit' });

  const packages = join(env.npm_config_global_prefix, platform === 'win32' ? '' : 'lib', 'node_modules');
  const link = join(packages, env.npm_package_name);
  const isTemporaryClone = /git-clone[^/\\]*$/.test(process.cwd());
  if (isTemporaryClone && existsSync(link) && realpathSync(link) === realpathSync('.')) {
    unlinkSync(link);
    mkdirSync(link);
  }
}
