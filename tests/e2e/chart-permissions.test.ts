import { describe, expect, test } from '@jest/globals';
import { sharedCluster } from '../harness/cluster';
import { helmOn, ofKind, parseManifests, podOf } from '../harness/helm';
import { INCIDENTS } from '../harness/incidents';
import { sweeper } from '../harness/sweeper';

const cluster = sharedCluster();
const helm = helmOn(cluster);

/** One sorted line for each thing that the roles allow. */
function grantsOf(objects) {
  const lines = [];
  for (const { kind, metadata, rules = [] } of objects) {
    for (const { apiGroups, resources, resourceNames, verbs } of rules) {
      const names = resources.flatMap((resource) => apiGroups.map((group) => `${group}/${resource}`));
      for (const verb of verbs)
        lines.push(
          ...names.map((name) => [kind, metadata.namespace, verb, name, resourceNames].join(' ').trim()),
        );
    }
  }
  return lines.sort();
}

async function printedFor({ dryRun = false, events = true, ...file }) {
  const where = 'allNamespaces' in file ? {} : { namespaces: ['ci'] };
  const config = cluster.file({ version: 1, ...where, ...file });
  const env = { SWEEPER_DRY_RUN: String(dryRun), SWEEPER_EVENTS: String(events) };
  const { code, stdout } = await sweeper(`rbac --config ${config}`, {
    env,
    kubeconfig: cluster.kubeconfig(),
  });
  expect(code).toBe(0);
  return grantsOf(parseManifests(stdout));
}

const presets = Object.keys(INCIDENTS).map((preset) => ({ preset }));
const RULES = {
  ...Object.fromEntries(presets.map((rule) => [rule.preset, [rule]])),
  'a prefix alone': [{ prefix: 'job-' }],
  'presets with keys replaced': [
    { preset: 'lagoon', action: 'report', allowOwners: [] },
    { preset: 'sematic', kinds: 'cm' },
  ],
  deployments: [{ prefix: 'a', kinds: 'Deploy.v1.apps', when: 'true', references: 'jobs', action: 'nudge' }],
  'mixed rules': [
    ...presets,
    { prefix: 'a', kinds: ['PVC', 'Secret', 'jobs.batch', 'pods.v1.'], when: 'true', allowOwners: 'CronJob' },
    { prefix: 'b', kinds: ['ing.networking', 'LagoonTask'], when: 'true', action: 'report' },
  ],
};

describe.each(
  Object.entries({
    'by default': {},
    'under dryRun': { dryRun: true },
    'in all namespaces': { allNamespaces: true, excludeNamespaces: ['a'] },
    'in named namespaces, without events': {
      namespaces: ['no', '123', 'left-out', 'no'],
      excludeNamespaces: ['left-out'],
      events: false,
    },
  }),
)('%s, the roles are those that `sweeper rbac` prints', (_, settings) => {
  test.each(Object.entries(RULES))('for %s', async (_, rules) => {
    const values = { rules, ...settings };
    const [objects, printed] = await Promise.all([helm.render(values), printedFor(values)]);
    expect(grantsOf(objects)).toEqual(printed);
  });
});

test('the default grants this and no more', async () => {
  expect(grantsOf(await helm.render())).toEqual([
    'Role ci create /events',
    'Role ci delete /persistentvolumeclaims',
    'Role ci delete /secrets',
    'Role ci delete batch/jobs',
    'Role ci get /namespaces ci',
    'Role ci list /persistentvolumeclaims',
    'Role ci list /pods',
    'Role ci list /secrets',
    'Role ci list batch/jobs',
  ]);
});

describe.each(['widgets.example.com', 'Widget', 'widget.v1.example'])('the custom kind %s', (kinds) => {
  const rules = [{ prefix: 'a', kinds, when: 'true' }];
  const widgets = { apiGroups: ['example.com'], resources: ['widgets'] };
  const extraRules = ['list', 'delete'].map((verb) => ({ ...widgets, verbs: [verb] }));

  test.each([false, true])('is granted through extraRules, with dryRun %s', async (dryRun) => {
    const objects = await helm.render({ rules, dryRun, rbac: { extraRules } });
    expect(grantsOf(objects)).toEqual(await printedFor({ rules, dryRun }));
  });
});

test("each role is bound to the pod's account, which may be one that exists", async () => {
  const objects = await helm.render({
    namespaces: ['a', 'b'],
    serviceAccount: { create: false, name: 'no' },
  });
  const subjects = [{ kind: 'ServiceAccount', name: 'no', namespace: 'ci' }];

  expect(ofKind(objects, 'RoleBinding')).toMatchObject(
    ofKind(objects, 'Role').map(({ metadata: { name, namespace } }) => ({
      metadata: { namespace },
      roleRef: { kind: 'Role', name },
      subjects,
    })),
  );
  expect(ofKind(objects, 'Role').map(({ metadata }) => metadata.namespace)).toEqual(['a', 'b']);
  expect(ofKind(objects, 'ServiceAccount')).toEqual([]);
  expect(podOf(objects).spec.serviceAccountName).toBe('no');
});

test('without rbac.create nothing is granted, and a custom kind needs no extra rule', async () => {
  const rules = [{ prefix: 'a', kinds: 'widgets.example.com', when: 'true' }];
  const objects = await helm.render({ rules, rbac: { create: false } });
  expect(objects.map(({ kind }) => kind).sort()).toEqual(['ConfigMap', 'CronJob', 'Pod', 'ServiceAccount']);
});
