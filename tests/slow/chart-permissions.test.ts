import { describe, expect, test } from '@jest/globals';
import { sharedCluster } from '../harness/cluster';
import { BACKUP_KEY, helmOn, ofKind, parseManifests, podOf, SEARCH_KINDS } from '../harness/helm';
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
  return [...new Set(lines)].sort();
}

async function printedFor({ dryRun = false, events = true, backup = undefined, ...file }) {
  const where = 'allNamespaces' in file || 'namespaceSelector' in file ? {} : { namespaces: ['ci'] };
  const config = cluster.file({ version: 1, ...where, ...file });
  const env = {
    SWEEPER_DRY_RUN: String(dryRun),
    SWEEPER_EVENTS: String(events),
    ...(backup && { SWEEPER_BACKUP: 'backups', SWEEPER_BACKUP_KEY: backup.key }),
  };
  const { code, stdout } = await sweeper(`rbac --config ${config}`, {
    env,
    kubeconfig: cluster.kubeconfig(),
  });
  expect(code).toBe(0);
  return grantsOf(parseManifests(stdout));
}

async function expectPrintedRoles(values) {
  const [objects, printed] = await Promise.all([
    helm.render({ ...values, rbac: { searchKinds: SEARCH_KINDS } }),
    printedFor(values),
  ]);
  expect(grantsOf(objects)).toEqual(printed);
}

const presets = Object.keys(INCIDENTS).map((preset) => ({ preset }));
const backup = { existingClaim: 'backups', key: BACKUP_KEY };

test.each<[string, object]>([
  ...presets.map((rule): [string, object] => [`the preset ${rule.preset}`, { rules: [rule] }]),
  ['a prefix alone', { rules: [{ prefix: 'job-' }] }],
  [
    'presets with keys replaced',
    {
      rules: [
        { preset: 'lagoon', action: 'report', allowOwners: [] },
        { preset: 'sematic', kinds: 'cm' },
      ],
    },
  ],
  [
    'deployments',
    { rules: [{ prefix: 'a', kinds: 'Deploy.v1.apps', when: 'true', references: 'jobs', action: 'nudge' }] },
  ],
  [
    "a preset's kinds with their versions",
    {
      rules: [
        {
          preset: 'arc',
          kinds: 'ephemeralrunners.v1alpha1.actions.github.com',
          allowOwners: 'LagoonTask.v1beta2',
        },
      ],
    },
  ],
  ['a grace on a preset that also reports', { rules: [{ preset: 'spark', grace: '1d' }] }],
  ['a backup', { rules: [{ preset: 'evicted' }], backup }],
  ['a backup with no rule that deletes', { rules: [{ preset: 'lagoon' }], backup }],
])('the roles are those that `sweeper rbac` prints for %s', (_, values) => expectPrintedRoles(values));

describe.each(
  Object.entries({
    'one rule': [{ preset: 'sourcegraph' }],
    'mixed rules': [
      ...presets,
      {
        prefix: 'a',
        kinds: ['PVC', 'Secret', 'jobs.batch', 'pods.v1.'],
        when: 'true',
        allowOwners: 'CronJob',
      },
      { prefix: 'b', kinds: ['ing.networking', 'LagoonTask'], when: 'true', action: 'report' },
      { prefix: 'c', grace: '1d' },
    ],
  }),
)('the roles for %s are those that `sweeper rbac` prints', (_, rules) => {
  test.each(
    Object.entries({
      'under dryRun': { dryRun: true, backup },
      'in all namespaces': { allNamespaces: true, excludeNamespaces: ['a'] },
      'with a namespace selector': { namespaceSelector: 'team=ci' },
      'in named namespaces, without events': {
        namespaces: ['no', '123', 'left-out', 'no'],
        excludeNamespaces: ['left-*'],
        events: false,
      },
    }),
  )('%s', (_, settings) => expectPrintedRoles({ rules, ...settings }));
});

test("a rule for built-in kinds needs nothing beyond the `admin` role, so a namespace's admin can install it", async () => {
  const parts = await Promise.all(
    ['admin', 'edit', 'view'].map((name) =>
      cluster.get('ClusterRole', undefined, `system:aggregate-to-${name}`),
    ),
  );
  const withoutPlace = (grant) => /\w+ \S*\/\w+/.exec(grant)[0];
  const allowed = grantsOf(parts).map(withoutPlace);
  const granted = grantsOf(await helm.render({ rules: [{ prefix: 'a' }] })).map(withoutPlace);

  expect(granted).toContain('list apps/controllerrevisions');
  expect(granted.filter((grant) => !allowed.includes(grant))).toEqual([]);
});

test.each([
  { kinds: 'services', group: '', resource: 'services' },
  { kinds: 'workflows', group: 'argoproj.io', resource: 'workflows' },
  { kinds: 'workflows', group: 'example.com', resource: 'workflows' },
  { kinds: 'jobs.v1alpha1.batch', group: 'batch.example.com', resource: 'jobs' },
])(
  '$kinds with an extra rule for the group "$group" can delete only that kind',
  async ({ kinds, group, resource }) => {
    const extraRules = [{ apiGroups: [group], resources: [resource], verbs: ['list', 'delete'] }];
    const objects = await helm.render({
      rules: [{ prefix: 'a', kinds, when: 'true' }],
      rbac: { extraRules },
    });
    expect(grantsOf(objects).filter((grant) => grant.includes(' delete '))).toEqual([
      `Role ci delete ${group}/${resource}`,
    ]);
  },
);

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
