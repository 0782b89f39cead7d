import { readFileSync } from 'node:fs';
import https from 'node:https';
import { describe, expect, test } from '@jest/globals';
import { Client } from '../../src/kube/client';
import { guessKind, SECRET } from '../../src/kube/kinds';
import { list, MAX_NESTING, namedQuery } from '../../src/kube/list';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { pathOf } from '../harness/kinds';
import { object, pod, SECRET_BASE64, secret, times } from '../harness/objects';
import { eventually } from '../harness/processes';
import { play } from '../harness/scene';

const cluster = sharedCluster();

// Jest cannot load the kubeconfig library, so the tests that call `list` are given their credentials.
const credentials = () => ({
  options: { agent: new https.Agent({ ca: readFileSync(cluster.certificateFile) }) },
  headers: { Authorization: `Bearer ${cluster.address.tokens.admin}` },
  expiresAt: Infinity,
});
jest.mock('../../src/kube/auth/credentials', () => ({ loadCredentials: async () => credentials() }));

test.each([1, 3])('--concurrency %i opens no more connections than that', async (concurrency) => {
  const other = await cluster.namespace([secret('job-other')]);
  const { code, deleted, proxy } = await play({
    objects: times(10, (index) => secret(`job-${index}`)),
    args: `--prefix job- --events -n $NS,${other} --concurrency ${concurrency}`,
  });
  const connections = new Set(proxy.traffic.map(({ connection }) => connection));
  expect([code, deleted.length, connections.size]).toEqual([0, 10, concurrency]);
});

test('a large page arrives compressed, and is read to its last pod', async () => {
  const used = secret('job-used');
  const annotations = { note: 'é'.repeat(100_000) };
  const { deleted, proxy } = await play({
    objects: [secret('job-1'), used, pod('a', { annotations }), pod('z', { annotations, uses: used })],
  });
  const page = proxy.traffic.find(({ request }) => request.includes('/pods?'));
  expect([deleted, page.compressed, page.answer.includes('job-used')]).toEqual([
    ['Secret/job-1'],
    true,
    true,
  ]);
});

test("an admission policy's refusal is an error and its warning a notice, both in its own words", async () => {
  const name = uniqueName('hold');
  const labels = { [name]: 'true' };
  const api = '/apis/admissionregistration.k8s.io/v1';
  for (const action of ['Deny', 'Warn']) {
    const metadata = { name: `${name}-${action.toLowerCase()}` };
    const resourceRules = [
      { apiGroups: [''], apiVersions: ['v1'], operations: ['DELETE'], resources: ['secrets'] },
    ];
    const validation = {
      expression: `oldObject.metadata.name != 'job-${action.toLowerCase()}'`,
      message: `${action}: under légal hold`,
    };
    await cluster.call('POST', `${api}/validatingadmissionpolicies`, {
      metadata,
      spec: {
        matchConstraints: { resourceRules, objectSelector: { matchLabels: labels } },
        validations: [validation],
      },
    });
    await cluster.call('POST', `${api}/validatingadmissionpolicybindings`, {
      metadata,
      spec: { policyName: metadata.name, validationActions: [action] },
    });
  }
  const objects = [secret('job-deny', { labels }), secret('job-warn', { labels })];
  const probe = `${pathOf('Secret', await cluster.namespace(objects), 'job-warn')}?dryRun=All`;
  await eventually(
    'the policies',
    async () => (await cluster.open('DELETE', probe)).resume().headers.warning,
  );

  const { deleted, report } = await play({ objects });
  expect(deleted).toEqual(['Secret/job-warn']);
  expect(report.errors).toEqual([expect.stringContaining('Deny: under légal hold')]);
  expect(report.notices).toContainEqual(
    expect.stringMatching(/^the server warns: .*Warn: under légal hold$/),
  );
});

describe('list', () => {
  const { signal } = new AbortController();
  const client = () =>
    new Client({ server: cluster.address.server } as any, { stop: signal, abandon: signal }, 'test');
  const WIDGET = guessKind('example.com/v1', 'Widget');
  const nested = (levels) => JSON.parse(`${'{"a":'.repeat(levels)}1${'}'.repeat(levels)}`);
  const reduce = ({ metadata: { name } }) => {
    if (name === 'odd') throw new TypeError('not iterable');
    return name;
  };
  const deepest = object('Widget', 'deepest', { spec: nested(MAX_NESTING - 1) });
  const tooDeep = object('Widget', 'too-deep', { spec: nested(MAX_NESTING) });
  const odd = object('Widget', 'odd');

  test('names malformed objects and returns the rest, if the query tolerates them', async () => {
    const namespace = await cluster.namespace([deepest, odd, tooDeep]);
    expect(await list(client(), { kind: WIDGET, namespace, reduce, tolerateMalformed: true })).toMatchObject({
      items: ['deepest'],
      malformed: ['odd', 'too-deep'].map((name) => ({ namespace, name })),
    });
  });

  test.each([
    { given: tooDeep, says: 'too-deep is nested more than 200 levels deep' },
    { given: odd, says: 'odd does not have the shape of its kind' },
  ])('fails by default if $says', async ({ given, says }) => {
    const namespace = await cluster.namespace([given]);
    await expect(list(client(), { kind: WIDGET, namespace, reduce })).rejects.toThrow(`${namespace}/${says}`);
  });

  test('reads a cluster-scoped kind', async () => {
    const name = await cluster.namespace();
    const kind = { ...guessKind('v1', 'Namespace'), namespaced: false };
    expect((await list(client(), { ...namedQuery(kind, 'ignored', name), reduce })).items).toEqual([name]);
  });

  test.each([undefined, true])(
    "has a Secret's data only on request (withSecretData: %s)",
    async (withSecretData) => {
      const namespace = await cluster.namespace([secret('a')]);
      const { items } = await list(client(), {
        kind: SECRET,
        namespace,
        withSecretData,
        reduce: JSON.stringify,
      });
      expect(items.map((json) => json.includes(SECRET_BASE64))).toEqual([withSecretData === true]);
    },
  );
});
