import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHART, parseManifests } from '../harness/helm';
import { BIN } from '../harness/paths';
import { mustRun, start } from '../harness/processes';
import { isolatedEnv } from '../harness/sweeper';
import { findTool } from '../harness/tools';

const LOG_LINES_SHOWN = 3;

function showLog(stderr) {
  const lines = stderr.split('\n').filter(Boolean);
  if (lines.length > 0) console.log(`\n${lines.slice(0, LOG_LINES_SHOWN).join('\n')}`);
  if (lines.length > LOG_LINES_SHOWN)
    console.log(`… and ${lines.length - LOG_LINES_SHOWN} more lines on stderr`);
}

/** Runs the CLI in a folder. Its output goes to this terminal, or is saved, or is only counted. */
export function sweeperIn(cwd, variables = {}) {
  const { TERM, NO_COLOR } = process.env;
  const env = isolatedEnv({ ...variables, TERM, NO_COLOR });
  return async (args, { saveTo = undefined, totalsOnly = false } = {}) => {
    console.log(`\n$ sweeper ${args}${saveTo ? ` > ${saveTo}` : ''}`);
    const stdio = ['ignore', saveTo || totalsOnly ? 'pipe' : 'inherit', 'pipe'];
    const running = start(process.execPath, [BIN, ...args.split(' ')], { cwd, env, stdio });
    const { code, stdout, stderr } = await running.ended;
    if (code !== 0) throw new Error(`sweeper exited with ${code}:\n${stderr}`);
    if (saveTo) writeFileSync(join(cwd, saveTo), stdout);
    if (totalsOnly)
      console.log(`…\n${stdout.slice(stdout.indexOf('OUTCOME'), stdout.search(/^rule {2}/m)).trimEnd()}`);
    showLog(stderr);
    return stdout;
  };
}

/** Lists what the chart makes of the rules.yaml in this folder. */
export async function showChart(cwd) {
  console.log('\n$ helm template sweeper ./chart -n ci --values rules.yaml');
  const args = ['template', 'sweeper', CHART, '-n', 'ci', '--values', 'rules.yaml'];
  const rendered = await mustRun(findTool('helm'), args, { cwd, env: isolatedEnv() });
  for (const { kind, metadata } of parseManifests(rendered)) console.log(`${kind}/${metadata.name}`);
}
