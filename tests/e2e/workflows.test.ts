import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { sharedCluster } from '../harness/cluster';
import { INCIDENTS } from '../harness/incidents';
import { ROOT } from '../harness/paths';
import { start } from '../harness/processes';
import { isolatedEnv } from '../harness/sweeper';
import { findTool } from '../harness/tools';

const cluster = sharedCluster();
const SMOKE_CHECK = 'examples/github-smoke-check.yaml';
const WORKFLOWS = readdirSync(join(ROOT, '.github/workflows')).map((name) => `.github/workflows/${name}`);
const read = (path) => parse(readFileSync(join(ROOT, path), 'utf8'));

/** Runs a step's script as a GitHub runner does. */
function runScript(script, variables) {
  const env = isolatedEnv({
    RUNNER_TEMP: mkdtempSync(join(cluster.address.folder, 'runner-')),
    ...variables,
  });
  return start(findTool('bash'), ['-e', '-c', script], { cwd: ROOT, env }).ended;
}

test.each([...WORKFLOWS, SMOKE_CHECK])('%s passes actionlint, and may only read by default', async (path) => {
  expect(await start(findTool('actionlint'), [path], { cwd: ROOT }).ended).toMatchObject({
    code: 0,
    stdout: '',
  });
  expect(read(path).permissions).toEqual({ contents: 'read' });
});

test('CI runs .ci/run, on the Node of the image too', () => {
  const { steps, strategy } = read('.github/workflows/ci.yaml').jobs.test;
  const [, node] = /RUNTIME_IMAGE=.*node:(\d+)/.exec(readFileSync(join(ROOT, 'Dockerfile'), 'utf8'));
  expect(steps.at(-1)).toEqual({ run: '.ci/run' });
  expect(strategy.matrix.node).toContain(Number(node));
});

test('Dependabot watches the packages and the actions', () => {
  const { updates } = read('.github/dependabot.yml');
  expect(updates.map((update) => update['package-ecosystem'])).toEqual(['npm', 'github-actions']);
});

describe('a release', () => {
  const { version } = read('package.json');
  const { run } = read('.github/workflows/release.yaml').jobs.publish.steps.find(
    ({ id }) => id === 'release',
  );
  async function release(tag) {
    const outputs = cluster.file('');
    const repository = {
      REGISTRY: 'registry.invalid',
      GITHUB_REPOSITORY: 'Acme/Sweeper',
      GITHUB_REPOSITORY_OWNER: 'Acme',
    };
    const { code } = await runScript(run, { ...repository, GITHUB_REF_NAME: tag, GITHUB_OUTPUT: outputs });
    return { code, outputs: readFileSync(outputs, 'utf8') };
  }

  test('names its packages in lower case, as registries demand', async () => {
    expect(await release(`v${version}`)).toEqual({
      code: 0,
      outputs: `version=${version}\nimage=registry.invalid/acme/sweeper\ncharts=oci://registry.invalid/acme/charts\n`,
    });
  });

  test('stops at a tag that is not the version', async () => {
    expect(await release(`v${version}1`)).toEqual({ code: 1, outputs: '' });
  });
});

test.each([
  { objects: 'live work alone', given: INCIDENTS.sourcegraph.leave, code: 0 },
  { objects: 'leftovers', given: INCIDENTS.sourcegraph.all, code: 3 },
])('the smoke check exits with $code on $objects, and deletes nothing', async ({ given, code }) => {
  const namespace = await cluster.namespace(given);
  const script = read(SMOKE_CHECK).jobs['smoke-check'].steps.at(-1).run.replace('-n ci', `-n ${namespace}`);

  const result = await runScript(script, { KUBECONFIG_TEXT: readFileSync(cluster.kubeconfig(), 'utf8') });

  expect(result).toMatchObject({ code, stderr: code ? '--fail-on-orphans: found 4 leftovers\n' : '' });
  expect(await cluster.deletedOf(given, namespace)).toEqual([]);
});
