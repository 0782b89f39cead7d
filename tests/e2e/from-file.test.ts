import { truncateSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { describe, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { sharedCluster } from '../harness/cluster';
import { EVERY_INCIDENT, INCIDENTS } from '../harness/incidents';
import { KINDS } from '../harness/kinds';
import { labelsOf, object, pod, SECRET_BASE64, secret } from '../harness/objects';
import { mustRun } from '../harness/processes';
import { fatesOf, sweeper, withAction } from '../harness/sweeper';
import { findTool } from '../harness/tools';

const cluster = sharedCluster();
const runOn = (input, flags = '--prefix job-') => sweeper(`run --from - ${flags} -o json`, { input });
const inCi = (each) => ({ ...each, metadata: { namespace: 'ci', ...each.metadata } });
const used = secret('job-used');
const objects = [secret('job-1'), used, pod('app', { uses: used })].map(inCi);
const list = (items) => ({ apiVersion: 'v1', kind: 'List', items });

test.each(['yaml', 'json'])(
  "kubectl's own %s gives the decisions of the cluster for every preset",
  async (format) => {
    const kubeconfig = cluster.kubeconfig({ namespace: await cluster.namespace(EVERY_INCIDENT) });
    const presets = `--preset ${Object.keys(INCIDENTS)}`;
    const kinds = [...new Set(EVERY_INCIDENT.map(({ kind }) => KINDS[kind].plural))].join();
    const flags = [
      '--kubeconfig',
      kubeconfig,
      '--cache-dir',
      cluster.address.folder,
      '--show-managed-fields',
    ];
    const dump = await mustRun(findTool('kubectl'), ['get', kinds, ...flags, '-o', format]);

    const live = await sweeper(`run ${presets} --dry-run -o json`, { kubeconfig });
    const { code, report } = await runOn(dump, presets);

    const dead = Object.values(INCIDENTS).flatMap((incident) => incident.delete);
    expect([code, report.dryRun, withAction(report, 'delete')]).toEqual([0, true, labelsOf(dead)]);
    const essence = ({ objects: rows }) => rows.map(({ name, action, fields }) => ({ name, action, fields }));
    expect(essence(report)).toEqual(essence(live.report));
  },
);

const asPowerShell = (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');

test.each([
  { form: 'several YAML documents', text: objects.map((each) => `---\n${stringify(each)}`).join('') },
  {
    form: 'JSON answers one after another',
    text: objects.map((each) => `${JSON.stringify(list([each]), null, 4)}\n`).join(''),
  },
  { form: 'YAML from PowerShell', text: asPowerShell(stringify(list(objects))) },
  { form: 'JSON from PowerShell', text: asPowerShell(JSON.stringify(list(objects), null, 4)) },
  { form: 'UTF-8 with a byte order mark', text: `\ufeff${JSON.stringify(list(objects))}` },
  { form: 'a list that has each object twice', text: JSON.stringify(list([...objects, ...objects])) },
])('it reads $form', async ({ text }) => {
  const { report } = await sweeper(`run --from ${cluster.file(text)} --prefix job- -o json`);
  expect([report.summary.read, report.warnings, fatesOf(report)]).toEqual([
    3,
    [],
    { 'Secret/job-1': 'delete planned', 'Secret/job-used': 'keep in-use' },
  ]);
});

describe('what the file lacks is a warning', () => {
  test('pods', async () => {
    expect((await runOn(JSON.stringify(objects[0]))).report.warnings).toEqual([
      expect.stringContaining('has no pods'),
    ]);
  });

  test('an owner, which then keeps its object', async () => {
    const { report } = await runOn(
      JSON.stringify(list([inCi(secret('job-1', { owner: object('Job', 'job-0') })), inCi(pod('app'))])),
    );
    expect([report.exitCode, report.warnings, fatesOf(report)]).toEqual([
      0,
      [expect.stringContaining('Job')],
      { 'Secret/job-1': 'keep owner-unknown' },
    ]);
  });

  test('a named namespace', async () => {
    const { report } = await runOn(JSON.stringify(list(objects)), '--prefix job- -n staging');
    expect([report.objects, report.warnings]).toEqual([[], [expect.stringContaining('staging')]]);
  });
});

const aliasBomb = [
  'a0: &a0 [x, x]',
  ...Array.from({ length: 40 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]`),
].join('\n');

test.each([
  { input: 'nothing', text: '', says: 'it is empty' },
  { input: "kubectl's table", text: 'NAME TYPE\njob-1 Opaque\n', says: 'lacks the kind, name or uid' },
  {
    input: 'broken YAML',
    text: `kind: Secret\ndata:\n  token: ${SECRET_BASE64}: [\n`,
    says: 'not valid YAML or JSON at line 3',
  },
  {
    input: 'JSON that is truncated',
    text: JSON.stringify(list(objects)).slice(0, -20),
    says: 'not valid YAML or JSON',
  },
  {
    input: 'a pod of the wrong shape',
    text: JSON.stringify({ ...objects[2], spec: { containers: 7 } }),
    says: 'does not have the shape of its kind',
  },
  { input: 'an alias bomb', text: aliasBomb, says: 'aliases grow too large' },
])('it refuses $input without quoting it', async ({ text, says }) => {
  expect((await runOn(text)).report).toMatchObject({ exitCode: 2, errors: [expect.stringContaining(says)] });
});

test('it refuses a file past the limit', async () => {
  const path = cluster.file('');
  truncateSync(path, 65 * 1024 * 1024);
  expect(await sweeper(`run --from ${path}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('larger than the limit of 64 MiB'),
  });
});

describe('a named pipe', () => {
  const newPipe = async () => {
    const path = `${cluster.file('')}.pipe`;
    await mustRun('mkfifo', [path]);
    return path;
  };

  test('is read like a file', async () => {
    const path = await newPipe();
    const [{ report }] = await Promise.all([
      sweeper(`run --from ${path} --prefix job- -o json`),
      writeFile(path, JSON.stringify(list(objects))),
    ]);
    expect(report.summary.read).toBe(3);
  });

  test('that nobody writes to ends with the time budget', async () => {
    const { code, report } = await sweeper(`run --from ${await newPipe()} --timeout 1s -o json`);
    expect([code, report.errors]).toEqual([1, [expect.stringContaining('the time budget of 1s ran out')]]);
  });
});

test("it covers the file's namespaces, the system ones too", async () => {
  const { report } = await runOn(JSON.stringify(secret('job-1', { namespace: 'kube-system' })));
  expect(fatesOf(report)).toEqual({ 'Secret/job-1': 'delete planned' });
});
