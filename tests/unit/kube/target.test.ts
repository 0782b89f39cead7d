import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { findTarget } from '../../../src/kube/auth/target';
import { times } from '../../harness/objects';

const folder = mkdtempSync(join(tmpdir(), 'sweeper-target-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

function kubeconfig({ name, server = `https://${name}.invalid`, ...more }) {
  return stringify({
    'current-context': name,
    contexts: [{ name, context: { cluster: 'shared-name', user: name } }],
    clusters: [{ name: 'shared-name', cluster: { server, 'certificate-authority': 'ca.crt' } }],
    users: [{ name, user: { token: 'sesame', as: 'other', 'as-groups': ['admins'] } }],
    ...more,
  });
}

file('token', 'sesame');
file('namespace', 'executors\n');
const [one, two] = ['one', 'two'].map((name) => file(name, kubeconfig({ name })));
const IN_POD = { KUBERNETES_SERVICE_HOST: 'fd00::1', KUBERNETES_SERVICE_PORT: '443' };
const find = ({ files = [join(folder, 'missing')], env = {}, ...options }) =>
  findTarget(options, { KUBECONFIG: files.join(delimiter), ...env }, folder);

test.each([
  {
    name: 'the first file wins, as in kubectl',
    files: [one, two],
    target: { context: 'one', server: 'https://one.invalid', namespace: 'default' },
  },
  {
    name: 'so does its entry of a repeated name',
    files: [one, two],
    context: 'two',
    target: { context: 'two', server: 'https://one.invalid' },
  },
  {
    name: 'a path is relative to its file',
    files: [one],
    target: { cluster: { 'certificate-authority': join(folder, 'ca.crt') } },
  },
  {
    name: "--as keeps the kubeconfig's groups",
    files: [one],
    as: 'viewer',
    target: { user: { as: 'viewer', 'as-groups': ['admins'] } },
  },
  { name: 'a kubeconfig beats the pod', files: [one], env: IN_POD, target: { context: 'one' } },
  {
    name: 'a pod uses its own account',
    env: IN_POD,
    target: {
      server: 'https://[fd00::1]:443',
      namespace: 'executors',
      user: { tokenFile: join(folder, 'token') },
    },
  },
  {
    name: "in a pod, a context with no namespace takes the pod's",
    files: [one],
    env: IN_POD,
    target: { context: 'one', namespace: 'executors' },
  },
  {
    name: "in a pod, POD_NAMESPACE replaces the ServiceAccount's namespace",
    env: { ...IN_POD, POD_NAMESPACE: 'ci' },
    target: { context: 'in-cluster', namespace: 'ci' },
  },
  {
    name: 'in a pod, a context with no namespace takes POD_NAMESPACE',
    files: [one],
    env: { ...IN_POD, POD_NAMESPACE: 'ci' },
    target: { namespace: 'ci' },
  },
  {
    name: 'in a pod, a context that names the namespace default keeps it',
    files: [
      file(
        'explicit',
        kubeconfig({
          name: 'x',
          contexts: [{ name: 'x', context: { cluster: 'shared-name', namespace: 'default' } }],
        }),
      ),
    ],
    env: { ...IN_POD, POD_NAMESPACE: 'ci' },
    target: { namespace: 'default' },
  },
  {
    name: "a server's credentials are never kept",
    files: [file('url', kubeconfig({ name: 'x', server: 'https://me:pw@x.invalid/k8s/' }))],
    target: { server: 'https://x.invalid/k8s' },
  },
  {
    name: 'a file from PowerShell reads alike',
    files: [
      file('utf16', Buffer.from(`\ufeff${kubeconfig({ name: 'x' }).replaceAll('\n', '\r\n')}`, 'utf16le')),
    ],
    target: { context: 'x' },
  },
])('$name', ({ target, ...given }) => {
  expect(find(given)).toMatchObject(target);
});

test.each([
  { name: 'no configuration', says: 'no kubeconfig with a cluster' },
  {
    name: 'no current context, in a pod too',
    files: [file('unset', kubeconfig({ name: 'x', 'current-context': '' }))],
    env: IN_POD,
    says: 'no current context',
  },
  {
    name: 'a missing --kubeconfig, in a pod too',
    kubeconfig: join(folder, 'missing'),
    env: IN_POD,
    says: 'ENOENT',
  },
  {
    name: 'a cluster without a server',
    files: [file('blank', kubeconfig({ name: 'x', server: '' }))],
    says: 'no valid server URL',
  },
  {
    name: 'an undefined user',
    files: [file('nobody', kubeconfig({ name: 'x', users: [] }))],
    says: 'names the user "x"',
  },
  {
    name: 'broken YAML, without quoting it',
    files: [file('broken', 'token: sesame: [')],
    says: /^(?!.*sesame).*not valid YAML/s,
  },
  {
    name: "a current-context that is a number, and does not take the next file's",
    files: [file('number', 'current-context: 7'), one],
    says: '.current-context must be text',
  },
  {
    name: 'a value of the wrong type, without quoting it',
    files: [file('wrong-type', 'users: [{name: x, user: sesame}]')],
    says: /^(?!.*sesame).*\.users\[0\]\.user must be a map/s,
  },
  { name: 'a merge key that holds text', files: [file('merge', '<<: text')], says: 'other than a map' },
  {
    name: 'an anchor that holds itself',
    files: [file('cycle', 'a: &a [*a]')],
    says: 'nested more than 100 deep',
  },
  {
    name: 'anchors that multiply to millions of values',
    files: [
      file('anchors', times(30, (n) => `a${n}: &a${n} [${n ? `*a${n - 1}, *a${n - 1}` : 'x'}]`).join('\n')),
    ],
    says: 'more than 200000 values',
  },
])('it refuses $name', ({ says, ...given }) => {
  expect(() => find(given)).toThrow(says);
});
