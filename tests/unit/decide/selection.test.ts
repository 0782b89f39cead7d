import { expect, test } from '@jest/globals';
import { mismatchOf } from '../../../src/model/select';
import { JOB, POD } from '../../../src/kube/kinds';
import { claim, configMap, job, object, pod, secret } from '../../harness/objects';
import { expectDecisions, rulesOf, sweep } from './sweep';

const ofEveryKind = [
  job('ci-job', { completed: '2h' }),
  secret('ci-secret'),
  claim('ci-claim'),
  configMap('ci-map'),
  pod('ci-pod', { ended: '2h' }),
  object('Widget', 'ci-widget'),
];

test.each([
  {
    name: 'a prefix selects the names that start with it, and no others',
    objects: ['ci-1', 'ci-', 'ci', 'cid-1', 'my-ci-1', 'database'].map((name) => secret(name)),
    decisions: { 'Secret/ci-1': 'delete: orphaned', 'Secret/ci-': 'delete: orphaned' },
  },
  {
    name: 'a prefix is not a pattern',
    rule: { prefix: 'a.b' },
    objects: [secret('a.b-1'), secret('axb-1')],
    decisions: { 'Secret/a.b-1': 'delete: orphaned' },
  },
  {
    name: 'any of several prefixes selects',
    rule: { prefix: ['a-', 'b-'] },
    objects: [secret('a-1'), secret('b-1'), secret('c-1')],
    decisions: { 'Secret/a-1': 'delete: orphaned', 'Secret/b-1': 'delete: orphaned' },
  },
  {
    name: 'a prefix and a selector must both hold',
    rule: { selector: 'team=a' },
    objects: [
      secret('ci-both', { labels: { team: 'a' } }),
      secret('ci-prefix'),
      secret('label', { labels: { team: 'a' } }),
    ],
    decisions: { 'Secret/ci-both': 'delete: orphaned' },
  },
  {
    name: 'the default kinds are Jobs, Secrets and PVCs',
    objects: ofEveryKind,
    decisions: {
      'Job/ci-job': 'delete: finished',
      'Secret/ci-secret': 'delete: orphaned',
      'PersistentVolumeClaim/ci-claim': 'delete: orphaned',
    },
    messages: {
      'Job/ci-job': 'completed 2 hours ago',
      'Secret/ci-secret': 'not used by any remaining object',
    },
  },
  {
    name: 'other kinds replace them',
    rule: { name: 'mine', kinds: ['cm', 'pods', 'widgets'], when: 'true' },
    objects: ofEveryKind,
    decisions: {
      'ConfigMap/ci-map': 'delete: orphaned',
      'Pod/ci-pod': 'delete: matched',
      'Widget/ci-widget': 'delete: matched',
    },
    messages: { 'Widget/ci-widget': 'the condition of the rule mine holds' },
  },
  {
    name: "Helm's release Secrets and service account tokens are never selected",
    objects: [
      secret('ci-release', { type: 'helm.sh/release.v1' }),
      secret('ci-token', { type: 'kubernetes.io/service-account-token' }),
      secret('ci-tls', { type: 'kubernetes.io/tls' }),
      secret('ci-metadata-only', { type: undefined }),
    ],
    decisions: { 'Secret/ci-tls': 'delete: orphaned', 'Secret/ci-metadata-only': 'delete: orphaned' },
  },
])('$name', expectDecisions);

const labelled = Object.entries({
  bare: undefined,
  a: { team: 'a', size: '5' },
  b: { team: 'b', size: '10' },
  empty: { team: '', size: '1e3' },
}).map(([name, labels]) => secret(name, { labels }));

test.each([
  { selector: 'team', selected: ['a', 'b', 'empty'] },
  { selector: 'team=a', selected: ['a'] },
  { selector: 'team==a', selected: ['a'] },
  { selector: 'team=A', selected: [] },
  { selector: 'team=', selected: ['empty'] },
  { selector: 'team in (a, b)', selected: ['a', 'b'] },
  { selector: 'team,team!=a', selected: ['b', 'empty'] },
  { selector: 'team=a,size=10', selected: [] },
  { selector: 'size>5', selected: ['b'] },
  { selector: 'size<10', selected: ['a'] },
  { selector: 'constructor', selected: [] },
  { selector: '!team', prefix: ['a', 'b'], selected: ['bare'] },
  { selector: 'team!=a', prefix: ['a', 'b'], selected: ['b', 'bare'] },
  { selector: 'team notin (a,b)', prefix: ['a', 'b', 'e'], selected: ['bare', 'empty'] },
])('the selector $selector selects $selected', async ({ selector, prefix, selected }) => {
  const { decisions } = await sweep({ objects: labelled, rules: [{ selector, prefix }] });
  expect(decisions.map(({ object }) => object.name)).toEqual(selected);
});

test.each([
  { kind: POD, name: 'ci-1', mismatch: 'kind' },
  { kind: JOB, name: 'other', mismatch: 'prefix' },
  { kind: JOB, name: 'ci-1', mismatch: expect.objectContaining({ text: 'team=a' }) },
])('says what stops a rule from selecting the $kind.name $name', async ({ kind, name, mismatch }) => {
  const [rule] = await rulesOf([{ prefix: 'ci-', selector: '!keep,team=a' }]);
  expect(mismatchOf(rule, kind, { name, uid: '1' })).toEqual(mismatch);
});
