import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { SECRET_BASE64, SECRET_VALUE } from './objects';
import { BIN, ROOT } from './paths';
import { start } from './processes';
import { movedToPresent } from './time';

const RUN_MAIN = join(ROOT, 'tests/harness/run-main.js');

const matchesSchema = new Ajv({ allowUnionTypes: true }).compile(
  JSON.parse(readFileSync(join(ROOT, 'docs/report.schema.json'), 'utf8')),
);

/** Nothing of the caller's but PATH, so that no run can find the caller's cluster. */
export function isolatedEnv(env = {}) {
  const nowhere = join(ROOT, 'tests/no-such-home');
  return { PATH: process.env.PATH, HOME: nowhere, KUBECONFIG: join(nowhere, 'config'), ...env };
}

/** What must hold of every run, whatever the test is about. */
function checked(result, args) {
  const output = result.stdout + result.stderr;
  if (output.includes(SECRET_VALUE) || output.includes(SECRET_BASE64))
    throw new Error(`A Secret's value was printed:\n${output}`);
  if (/^\s+at .*:\d+:\d+\)?$|has a bug/m.test(result.stderr))
    throw new Error(`The run crashed:\n${result.stderr}`);
  if (!args.includes('json') || result.signal) return result;
  const report = JSON.parse(result.stdout);
  if (!matchesSchema(report))
    throw new Error(`The report breaks its schema: ${JSON.stringify(matchesSchema.errors)}`);
  return { ...result, report };
}

/** Retries follow at once, and no limit is so short that a busy machine reaches it. */
export const TEST_TIMEOUTS = {
  firstRetry: 10,
  bestEffortRequest: 30_000,
  notification: 30_000,
  writesAfterStop: 15_000,
};

/**
 * Starts the built CLI. `args` is a list, or a text to split at spaces.
 * With `timeouts` or a `clockFile` it starts through run-main.js, and otherwise as a user starts it.
 */
export function startSweeper(
  args,
  { kubeconfig, env = {}, input, clockFile, timeouts, ...options }: Record<string, any> = {},
) {
  const list = typeof args === 'string' ? args.split(' ') : args;
  const entry = clockFile || timeouts ? [RUN_MAIN, JSON.stringify({ clockFile, timeouts })] : [BIN];
  const started = start(process.execPath, [...entry, ...list], {
    ...options,
    env: isolatedEnv({ ...(kubeconfig && { KUBECONFIG: kubeconfig }), ...env }),
    input: typeof input === 'string' ? movedToPresent(input) : input,
  });
  return { ...started, ended: started.ended.then((result) => checked(result, list)) };
}

/** Runs the built CLI. With `-o json` the result has a `report` that has passed the published schema. */
export function sweeper(args, options = {}) {
  return startSweeper(args, options).ended;
}

/** `{ 'Secret/job-1': 'delete done', 'Job/job-2': 'keep active-pod unfinished' }` */
export function fatesOf({ objects }) {
  const fateOf = ({ action, result, reasons }) =>
    [action, ...(result ? [result] : reasons.map(({ code }) => code))].join(' ');
  return Object.fromEntries(objects.map((each) => [`${each.kind}/${each.name}`, fateOf(each)]));
}

/** The sorted `Kind/name` of the report's objects with this action. */
export function withAction({ objects }, action) {
  return objects
    .filter((each) => each.action === action)
    .map(({ kind, name }) => `${kind}/${name}`)
    .sort();
}
