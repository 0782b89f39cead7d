import { describe, expect, test } from '@jest/globals';
import { commonestPrefixes } from '../../../src/output/mistakes';
import { SECRET } from '../../../src/kube/kinds';
import { marksOf } from '../../../src/read/marks';
import { namespaceFactsOf } from '../../../src/read/namespaces';
import { job, secret } from '../../harness/objects';
import { expectDecisions } from './sweep';

const CERTIFICATE = 'cert-manager.io/certificate-name';
const BY_CERT_MANAGER = `cert-manager finds it by the label or annotation ${CERTIFICATE}`;
const gone = job('gone');

const expectKept = (object, isKept, rule = {}) =>
  expectDecisions({
    rule,
    objects: [object],
    decisions: { 'Secret/ci-1': isKept ? 'keep: protected' : 'delete: orphaned' },
  });

function writtenBy(manager, options = {}) {
  const object = secret('ci-1', { written: '3h', ...options });
  const [write] = object.metadata.managedFields;
  object.metadata.managedFields.push({ ...write, manager });
  return object;
}

const marksOfNamespace = (metadata) =>
  namespaceFactsOf({ name: 'ci', ...metadata }, { namespaces: 'all', excluded: [] } as any).marks;

describe.each(['labels', 'annotations'])('in %s', (place) => {
  test.each([
    ['janitor/ttl', 'forever', 'always'],
    ['janitor/ttl', '7d', 'never'],
    ['kor/used', 'true', 'always'],
    ['kor/used', 'false', 'never'],
    ['client.lifecycle.config.k8s.io/deletion', 'detach', 'always'],
    ['client.lifecycle.config.k8s.io/deletion', 'other', 'never'],
    ['reflector.v1.k8s.emberstack.com/reflection-allowed', 'true', 'with no owner'],
    ['reflector.v1.k8s.emberstack.com/reflects', 'source', 'never'],
    ['replicator.v1.mittwald.de/replicate-to', 'shop', 'with no owner'],
    ['replicator.v1.mittwald.de/replicate-to-matching', 'team', 'with no owner'],
    ['replicator.v1.mittwald.de/replication-allowed', 'true', 'with no owner'],
    ['sealedsecrets.bitnami.com/sealed-secrets-key', 'active', 'with no owner'],
    ['tfstate', 'true', 'with no owner'],
    ['jenkins.io/credentials-type', 'secretText', 'with no owner'],
    ['kapp.k14s.io/is-app', '', 'with no owner'],
    ['applyset.kubernetes.io/id', 'applyset-a-v1', 'with no owner'],
    [CERTIFICATE, 'shop', 'with no owner'],
    [CERTIFICATE, '', 'with no owner'],
    ['kapp.k14s.io/identity', 'v1', 'unless allowManaged'],
    ['configmanagement.gke.io/managed', 'enabled', 'unless allowManaged'],
    ['configmanagement.gke.io/managed', 'disabled', 'never'],
  ])('%s: "%s" protects %s, and means nothing on a Namespace', async (key, value, when) => {
    const marks = { [place]: { [key]: value } };
    await expectKept(secret('ci-1', marks), when !== 'never');
    await expectKept(secret('ci-1', marks), ['always', 'with no owner'].includes(when), {
      allowManaged: true,
    });
    await expectKept(secret('ci-1', { ...marks, owner: gone }), when === 'always');
    expect(marksOfNamespace(marks)).toBeUndefined();
  });

  test.each([
    ['sweeper/keep_until', 'sweeper/keep-until'],
    ['sweeper/keepUntil', 'sweeper/keep-until'],
    ['sweeper/keep.until', 'sweeper/keep-until'],
    ['sweeper.io/keep', 'sweeper/keep'],
    ['Sweeper/keep', 'sweeper/keep'],
    ['sweeper/TTL', 'sweeper/ttl'],
  ])('%s is a misspelling of %s, also on a Namespace', async (key, meant) => {
    const marks = { [place]: { [key]: 'false' } };
    const unreadable = `the key "${key}", which looks like a misspelling of ${meant}`;
    await expectDecisions({
      objects: [secret('ci-1', { ...marks, owner: gone })],
      decisions: { 'Secret/ci-1': 'keep: protected' },
      messages: { 'Secret/ci-1': `it has ${unreadable}` },
    });
    expect(marksOfNamespace(marks)).toEqual({ unreadable });
  });

  test.each(['keep', 'sweeper', 'minesweeper/keep', 'sweepers/keep', 'sweeper/keeper', 'sweeper/rule'])(
    '%s is no misspelling',
    (key) => expectKept(secret('ci-1', { [place]: { [key]: 'true' } }), false),
  );
});

test('a misspelt key counts on an owner that the rule allows', () => {
  const owner = job('build', { completed: '2h', labels: { 'sweeper/Keep': 'true' } });
  return expectDecisions({
    rule: { allowOwners: ['Job'] },
    objects: [owner, secret('ci-1', { owner })],
    decisions: { 'Secret/ci-1': 'keep: protected' },
  });
});

describe('field managers', () => {
  test.each([
    'argocd-controller',
    'argocd-application-controller',
    'HashiCorp',
    'Terraform',
    'pulumi-kubernetes',
    'pulumi-kubernetes-5f3a9c1e',
    'pulumi-resource-kubernetes',
  ])('%s protects an object with no owner, unless the rule has allowManaged', async (manager) => {
    await expectKept(writtenBy(manager), true);
    await expectKept(writtenBy(manager), false, { allowManaged: true });
    await expectKept(writtenBy(manager, { owner: gone }), false);
  });

  test.each([
    'argocd-server',
    'argocd-controller-2',
    'my-argocd-controller',
    'Terraformer',
    'my-pulumi-kubernetes',
    undefined,
  ])('%s does not', (manager) => expectKept(writtenBy(manager), false));
});

describe("cert-manager's mark", () => {
  const metadataWith = (labels) =>
    secret('ci-1', { labels, annotations: { [CERTIFICATE]: 'shop' } }).metadata;

  test.each<any>([
    [{}, { certificate: 'shop' }],
    [{ [CERTIFICATE]: 'shop' }, { certificate: 'shop' }],
    [{ [CERTIFICATE]: 'other' }, { protection: BY_CERT_MANAGER }],
    [{ 'kor/used': 'true' }, { certificate: 'shop', protection: 'its kor/used is true' }],
  ])('beside the labels %j gives %j', (labels, marks) => {
    expect(marksOf(metadataWith(labels))).toEqual(marks);
  });

  test('is named in the reason', () =>
    expectDecisions({
      objects: [secret('ci-1', { annotations: { [CERTIFICATE]: 'shop' } })],
      decisions: { 'Secret/ci-1': 'keep: protected' },
      messages: { 'Secret/ci-1': BY_CERT_MANAGER },
    }));

  test('leaves its Secret out of the suggested prefixes', () => {
    const objects = [
      { kind: SECRET, name: 'tls-1', marks: { certificate: 'shop' } },
      { kind: SECRET, name: 'ci-1' },
    ];
    expect(commonestPrefixes([{ objects }] as any, [{ kinds: [SECRET] }] as any)).toEqual([['ci-', 1]]);
  });
});
