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

async function printedFor({
  dryRun = false,
  events = true,
  backup = undefined,
  search = undefined,
  ...file
}) {
  const where = 'allNamespaces' in file || 'namespaceSelector' in file ? {} : { namespaces: ['ci'] };
  const config = cluster.file({ version: 1, ...where, ...file });
  const env = {
    SWEEPER_DRY_RUN: String(dryRun),
    SWEEPER_EVENTS: String(events),
    ...(backup && { SWEEPER_BACKUP: 'backups', SWEEPER_BACKUP_KEY: backup.key }),
  };
  const { code, stdout } = await sweeper(`rbac --config ${config}${search ? ` --search ${search}` : ''}`, {
    env,
    kubeconfig: cluster.kubeconfig(),
  });
  expect(code).toBe(0);
  return grantsOf(parseManifests(stdout));
}

async function expectPrintedRoles({ search = undefined, ...values }) {
  const printed = await printedFor({ search, ...values });
  // Only for `references: complete` does the CLI ask the cluster for its kinds.
  const searchKinds = printed.some((grant) => grant.endsWith('/storageclasses')) ? SEARCH_KINDS : [];
  expect(grantsOf(await helm.render({ ...values, rbac: { search, searchKinds } }))).toEqual(printed);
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
  ['ownedBy', { rules: [{ prefix: 'a', ownedBy: { kind: 'LagoonTask', name: 'metadata.name' } }] }],
  ['a custom kind that is only reported', { rules: [{ preset: 'arc', action: 'report' }] }],
  ...[{ namespaces: ['ci', 'team-a', 'shop'] }, { allNamespaces: true, excludeNamespaces: 'left-*' }].flatMap(
    (where) =>
      [[], [{ preset: 'evicted' }], [{ preset: 'tekton', namespaces: 'team-*' }]].map(
        (more): [string, object] => [
          `a rule with namespaces, beside ${JSON.stringify(more)} in ${JSON.stringify(where)}`,
          { ...where, rules: [{ prefix: 'a', namespaces: ['team-a', 'left-out', 'kube-system'] }, ...more] },
        ],
      ),
  ),
  [
    'the search in a namespace that has no rule',
    { namespaces: ['ci', 'shop'], rules: [{ prefix: 'a', namespaces: 'ci' }], search: 'namespaces' },
  ],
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

test('an extra rule for a kind that only other namespaces sweep keeps only get', async () => {
  const objects = await helm.render({
    namespaces: ['a', 'b'],
    rules: [
      { preset: 'evicted' },
      { prefix: 'a', kinds: 'widgets.example.com', when: 'true', namespaces: 'a' },
    ],
    rbac: {
      extraRules: [{ apiGroups: ['example.com'], resources: ['widgets'], verbs: ['get', 'list', 'delete'] }],
    },
  });
  expect(grantsOf(objects).filter((grant) => grant.endsWith('widgets'))).toEqual(
    ['a delete', 'a get', 'a list', 'b get'].map((grant) => `Role ${grant} example.com/widgets`),
  );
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

const LINKS = [
  'apps/daemonsets',
  'apps/deployments',
  'apps/replicasets',
  'apps/statefulsets',
  'batch/cronjobs',
];

test.each<[string, object, string[]]>([
  ['a custom kind', { kinds: 'EphemeralRunner' }, LINKS],
  ['a custom kind that is only reported', { kinds: 'EphemeralRunner', action: 'report' }, []],
  ['a built-in kind that the chart does not know', { kinds: 'leases' }, []],
  ['ownedBy', { ownedBy: { kind: 'Pod', name: 'metadata.name' } }, ['/pods']],
])('a rule with %s gets `get` on the owners that it needs', async (_, keys, resources) => {
  const rules = [{ prefix: 'a', when: 'true', ...keys }];
  const extraRules = [
    { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['list', 'delete'] },
  ];
  const gets = (grants) => grants.flatMap((grant) => /^Role ci get (\S+)$/.exec(grant)?.[1] ?? []);

  expect(gets(await printedFor({ rules }))).toEqual(resources);
  expect(gets(grantsOf(await helm.render({ rules, rbac: { extraRules } })))).toEqual(resources);
});

test('for a cluster-scoped kind in ownedBy, the chart asks for an extra rule, and `rbac` prints a ClusterRole', async () => {
  const rules = [{ prefix: 'a', ownedBy: { kind: 'Node', name: 'metadata.name' } }];

  expect((await helm.template({ rules })).stderr).toContain('Node: add a rule that grants get');
  expect(await printedFor({ rules })).toContainEqual('ClusterRole  get /nodes');
});

describe('the search', () => {
  const rules = [{ prefix: 'a' }];
  const EVERYWHERE = ['ClusterRole  list */*'];

  test.each<[object, string[]]>([
    [{ search: 'namespaces', namespaces: ['a', 'b'] }, ['Role a list */*', 'Role b list */*']],
    [{ search: 'namespaces', rules: [{ preset: 'kustomize' }] }, ['Role ci list */*']],
    [{ search: 'namespaces', allNamespaces: true }, EVERYWHERE],
    [{ search: 'cluster', dryRun: true }, EVERYWHERE],
    [{ search: 'cluster', rules: [{ preset: 'kustomize' }] }, EVERYWHERE],
    [{}, []],
  ])('with %j, the chart and `rbac` grant %j', async (values, wildcards) => {
    await expectPrintedRoles({ rules, ...values });
    expect((await printedFor({ rules, ...values })).filter((grant) => grant.includes('*'))).toEqual(
      wildcards,
    );
  });

  test('`rbac --search` needs no cluster, and says when `namespaces` is the whole cluster', async () => {
    const { code, stderr } = await sweeper('rbac --preset kustomize -A --search namespaces');
    expect([code, stderr]).toEqual([0, expect.stringMatching(/in\s+the\s+whole\s+cluster/)]);
  });

  test('another place is refused', async () => {
    expect((await sweeper('rbac --search all')).stderr).toContain('must be one of namespaces, cluster');
    expect((await helm.template({ rbac: { search: true } })).stderr).toContain('search');
  });

  test.each([
    ['all', ['/persistentvolumes', 'example.com/widgets', 'storage.k8s.io/storageclasses']],
    ['jobs', []],
  ])('under references: %s, rbac.searchKinds grants %j', async (references, resources) => {
    const rbac = { searchKinds: ['widgets.example.com'] };
    const objects = await helm.render({ rules: [{ prefix: 'a', references }], rbac });
    expect(grantsOf(ofKind(objects, 'ClusterRole'))).toEqual(
      resources.map((each) => `ClusterRole  list ${each}`),
    );
  });

  const NOTES = ['NOT SEARCHED. rules[0] can', 'may list everything', 'as much as cluster', 'WHICH IS EMPTY'];
  const [UNSEARCHED, GRANTED, WIDENED, INCOMPLETE] = NOTES;

  test.each<[object, string[]]>([
    [{}, [UNSEARCHED]],
    [{ rules: [{ prefix: 'a', kinds: 'jobs' }] }, []],
    [{ rules: [{ prefix: 'a', action: 'report' }] }, []],
    [{ rules: [{ prefix: 'a', references: 'jobs' }] }, []],
    [{ rbac: { create: false } }, []],
    [{ rbac: { searchKinds: ['widgets.example.com'] } }, []],
    [{ rbac: { search: 'namespaces' }, allNamespaces: true }, [GRANTED, WIDENED]],
    [{ rbac: { search: 'namespaces' }, rules: [{ preset: 'kustomize' }] }, [GRANTED, INCOMPLETE]],
    [{ rbac: { search: 'cluster' }, rules: [{ preset: 'kustomize' }] }, [GRANTED]],
  ])('with %j, the notes say %j', async (values, expected) => {
    const notes = await helm.install({ rules, ...values }, { flags: ['--dry-run'] });
    expect(NOTES.filter((note) => notes.includes(note))).toEqual(expected);
  });
});
