import { expect, test } from '@jest/globals';
import { configMap, object, pod, secret } from '../../harness/objects';
import { outcomeOf, sweep } from './sweep';

const rule = { kinds: ['secrets', 'configmaps', 'serviceaccounts'], when: 'true' };
const key = secret('ci-1');
const account = object('ServiceAccount', 'ci-1');
const role = (resource, options = {}) =>
  object('Role', 'reader', { rules: [{ resources: [resource], resourceNames: ['ci-1'] }], ...options });
const binding = (kind, subject, options = {}) => object(kind, 'bound', { subjects: [subject], ...options });
const asAccount = (namespace?) => ({ kind: 'ServiceAccount', name: 'ci-1', namespace });
const policyBinding = (paramRef) =>
  object('ValidatingAdmissionPolicyBinding', 'limits', {
    apiVersion: 'admissionregistration.k8s.io/v1',
    namespace: '',
    spec: { paramRef },
  });
const ingress = (value) =>
  object('Ingress', 'shop', { namespace: 'shop', annotations: { 'example.com/auth-tls-secret': value } });
const controller = (kind, container) =>
  object(kind, 'proxy', { namespace: 'edge', spec: { template: { spec: { containers: [container] } } } });
const gateway = (tls) =>
  object('IstioGateway', 'public', {
    apiVersion: 'networking.istio.io/v1',
    kind: 'Gateway',
    namespace: 'shop',
    spec: { servers: [{ tls }] },
  });
const sidecar = (name, value, options = {}) =>
  pod('loader', { spec: { containers: [{ name: 'main', env: [{ name, value }] }] }, ...options });
const labelled = (build) => build('ci-1', { labels: { app: 'shop', 'example.com/rules': '1' } });

test.each<any>([
  ['a Role that grants the Secret', key, role('secrets')],
  ['a Role that grants the ConfigMap', configMap('ci-1'), role('configmaps')],
  ['a Role that grants every kind of that name', key, role('*')],
  ['a RoleBinding', account, binding('RoleBinding', asAccount())],
  [
    'a RoleBinding of another namespace',
    account,
    binding('RoleBinding', asAccount('ci'), { namespace: 'shop' }),
  ],
  ['a ClusterRoleBinding', account, binding('ClusterRoleBinding', asAccount('ci'))],
  [
    'a binding to its user name',
    account,
    binding('ClusterRoleBinding', { kind: 'User', name: 'system:serviceaccount:ci:ci-1' }),
  ],
  ['a policy binding', configMap('ci-1'), policyBinding({ name: 'ci-1', namespace: 'ci' })],
  ['a policy binding for every namespace', configMap('ci-1'), policyBinding({ name: 'ci-1' })],
  ['an Ingress of another namespace', key, ingress('ci/ci-1')],
  [
    'a Deployment of another namespace',
    key,
    controller('Deployment', { args: ['--default-ssl-certificate=ci/ci-1'] }),
  ],
  ['a DaemonSet of another namespace', key, controller('DaemonSet', { command: ['proxy', 'ci/ci-1'] })],
  ["Istio's Gateway", key, gateway({ credentialName: 'ci-1' })],
  ["Istio's Gateway with several credentials", key, gateway({ credentialNames: ['other', 'ci-1'] })],
  ["Istio's Gateway, for its CA", secret('ci-1-cacert'), gateway({ credentialName: 'ci-1' })],
  ['a sidecar that loads the ConfigMap', labelled(configMap), sidecar('LABEL', 'example.com/rules')],
  ['a sidecar that loads the Secret', labelled(secret), sidecar('LABEL', 'app')],
])('named by %s', async (_, subject, other) => {
  expect(await outcomeOf(subject.metadata.name, [subject, other], rule)).toBe('keep: named-by');
});

test.each<any>([
  ['a Role that grants another kind', key, role('configmaps')],
  ['a Role of another namespace', key, role('secrets', { namespace: 'shop' })],
  ['a RoleBinding to the account of another namespace', account, binding('RoleBinding', asAccount('shop'))],
  ['a RoleBinding, for a Secret of that name', key, binding('RoleBinding', asAccount())],
  ['a RoleBinding to a user of that name', account, binding('RoleBinding', { kind: 'User', name: 'ci-1' })],
  [
    'a policy binding for another namespace',
    configMap('ci-1'),
    policyBinding({ name: 'ci-1', namespace: 'shop' }),
  ],
  ['an Ingress of another namespace, without the namespace', key, ingress('ci-1')],
  ['an Ingress that names a longer namespace', key, ingress('my-ci/ci-1')],
  ["Istio's Gateway, for a ConfigMap", configMap('ci-1'), gateway({ credentialName: 'ci-1' })],
  ['a sidecar that has ended', labelled(configMap), sidecar('LABEL', 'app', { ended: '2h' })],
  ['a sidecar for another label', labelled(configMap), sidecar('LABEL', 'shop')],
  ['another variable', labelled(configMap), sidecar('LABELS', 'app')],
  [
    "sweeper's own annotation",
    key,
    object('Widget', 'marked', { annotations: { 'sweeper/marked-by': 'ci-1' } }),
  ],
])('not named by %s', async (_, subject, other) => {
  expect(await outcomeOf(subject.metadata.name, [subject, other], rule)).toMatch(/^delete/);
});

test('a workload of another namespace keeps only what it names with the namespace', async () => {
  const proxy = controller('Deployment', {
    args: ['ci/ci-1', 'ci-2'],
    envFrom: [{ secretRef: { name: 'ci-3' } }],
  });
  const { steps } = await sweep({ objects: [key, secret('ci-2'), secret('ci-3'), proxy], rule });
  expect(steps.map(({ object: { name } }) => name).sort()).toEqual(['ci-2', 'ci-3']);
});

test('a sidecar counts with no search, and the reason names the label', async () => {
  const objects = [labelled(configMap), sidecar('LABEL', 'app')];
  const { decisions } = await sweep({ objects, rule: { ...rule, references: 'jobs' } });
  expect(decisions[0].reasons).toEqual([
    { code: 'named-by', message: 'Pod/loader names its label app at spec.containers[0].env' },
  ]);
});

test('a dry run says that a Role is an optional read, also under complete', async () => {
  const { report } = await sweep({
    objects: [key, role('secrets')],
    rule: { ...rule, references: 'complete' },
  });
  expect([...report.problems.notices]).toEqual([
    expect.stringMatching(/keeps 1 object.*optional read.*roles\.rbac/),
  ]);
});
