import { test } from '@jest/globals';
import { claim, job, object, pod, secret, workload } from '../../harness/objects';
import { expectDecisions } from './sweep';

const top = object('Widget', 'ci-top');
const rule = { kinds: 'widgets', when: 'true' };
const keep = { 'sweeper/keep': 'true' };
const app = workload('Deployment', 'app', { owner: top });
const replicas = workload('ReplicaSet', 'replicas', { owner: app });
const token = secret('token', { owner: top });
const done = job('done', { owner: top, completed: '2h' });
const ended = pod('ended', { owner: top, ended: '2h' });
const data = (owner) => claim('data', { owner, bound: true });

test.each([
  {
    name: 'an active pod, however deep',
    below: [app, replicas, pod('web', { owner: replicas })],
    what: 'Pod/web, which is active',
  },
  {
    name: "a finished Job's active pod",
    below: [done, pod('late', { owner: done })],
    what: 'Pod/late, which is active',
  },
  {
    name: 'an unfinished Job',
    below: [job('queued', { owner: top })],
    what: 'Job/queued, which has not finished',
  },
  ...[{ active: 1 }, { terminating: 1 }, { active: 1, terminating: 1 }].map((status) => ({
    name: `a finished Job that counts ${Object.keys(status).join(' and ')} pods`,
    below: [job('done', { owner: top, completed: '2h', status })],
    what: 'Job/done, which has not finished',
  })),
  {
    name: 'a protected object',
    below: [app, secret('gem', { owner: app, labels: keep })],
    what: 'Secret/gem, which is protected',
  },
  ...['helm.sh/release.v1', 'kubernetes.io/service-account-token'].map((type) => ({
    name: `a Secret of the type ${type}`,
    below: [secret('gem', { owner: top, type })],
    what: 'Secret/gem, which is protected',
  })),
  {
    name: 'a Secret that an active pod uses',
    below: [token, pod('user', { uses: token })],
    what: 'Secret/token, which Pod/user uses',
  },
  {
    name: 'a Secret that a remaining Job uses',
    below: [token, job('user', { uses: token, completed: '2h' })],
    what: 'Secret/token, which Job/user uses',
  },
  {
    name: 'a Secret that a CronJob uses',
    below: [token, workload('CronJob', 'user', { uses: token })],
    what: 'Secret/token, which CronJob/user uses',
  },
  {
    name: 'a Secret whose user has a second owner, and so stays',
    below: [
      token,
      workload('CronJob', 'user', { uses: token, owner: [top, secret('other')] }),
      secret('other'),
    ],
    what: 'Secret/token, which CronJob/user uses',
  },
  { name: 'a bound PVC', below: [data(top)], what: 'PersistentVolumeClaim/data, which is bound' },
  {
    name: 'a bound PVC further down',
    below: [app, data(app)],
    what: 'PersistentVolumeClaim/data, which is bound',
  },
  {
    name: 'what must stay beyond a circle',
    below: [
      secret('a', { owner: [top, secret('b')] }),
      secret('b', { owner: secret('a') }),
      data(secret('b')),
    ],
    what: 'PersistentVolumeClaim/data, which is bound',
  },
])('an object stays if it owns $name', ({ below, what }) =>
  expectDecisions({
    rule,
    objects: [top, ...below],
    decisions: { 'Widget/ci-top': 'keep: owns-kept' },
    messages: { 'Widget/ci-top': `deleting it would also delete ${what}` },
  }),
);

test.each([
  {
    name: 'only what has ended',
    below: [app, replicas, done, ended, token, claim('unbound', { owner: top })],
  },
  { name: 'a Secret that only an ended pod uses', below: [token, pod('user', { uses: token, ended: '2h' })] },
  {
    name: 'a Secret and its only user',
    below: [token, app, workload('ReplicaSet', 'user', { uses: token, owner: app })],
  },
  { name: "a Job's bound PVC", below: [done, data(done)] },
  { name: "a pod's bound PVC", below: [ended, data(ended)] },
  { name: 'a bound PVC under deleteBoundClaims', below: [data(top)], keys: { deleteBoundClaims: true } },
  {
    name: 'nothing, though a namesake did',
    below: [pod('web', { owner: object('Widget', 'ci-top', { incarnation: 0 }) })],
  },
])('an object goes if it owns $name', ({ below, keys = {} }) =>
  expectDecisions({
    rule: { ...rule, ...keys },
    objects: [top, ...below],
    decisions: { 'Widget/ci-top': 'delete: matched' },
  }),
);

const first = job('ci-1', { completed: '2h', uses: secret('shared') });
const shared = secret('shared', { owner: first });
const stuck = job('ci-stuck', { owner: top });

test.each([
  {
    name: 'a Job is deleted with the Secret that it owns and uses',
    objects: [first, shared],
    decisions: { 'Job/ci-1': 'delete: finished' },
  },
  {
    name: 'and if the other Job that uses it goes too',
    objects: [first, shared, job('ci-2', { completed: '2h', uses: shared })],
    decisions: { 'Job/ci-1': 'delete: finished', 'Job/ci-2': 'delete: finished' },
  },
  {
    name: 'but not if that Job stays',
    objects: [first, shared, job('ci-2', { uses: shared })],
    decisions: { 'Job/ci-1': 'keep: owns-kept', 'Job/ci-2': 'keep: unfinished' },
  },
  {
    name: 'a Job stays for an active pod further down',
    objects: [first, shared, pod('deep', { owner: shared })],
    decisions: { 'Job/ci-1': 'keep: owns-kept' },
  },
  {
    name: "a Job's own active pod is no second reason, but the Secret that it needs is",
    objects: [first, shared, pod('own', { owner: first, uses: shared })],
    decisions: { 'Job/ci-1': 'keep: active-pod, owns-kept' },
    messages: {
      'Job/ci-1':
        'it has Pod/own (Running) | deleting it would also delete Secret/shared, which Pod/own uses',
    },
  },
  {
    name: 'an object in a circle is not below itself',
    objects: [secret('ci-1', { owner: secret('b'), labels: keep }), secret('b', { owner: secret('ci-1') })],
    decisions: { 'Secret/ci-1': 'keep: protected, owner-alive' },
  },
  {
    name: 'an unfinished Job that this run deletes keeps nothing above it',
    rule: { kinds: ['widgets', 'jobs'], when: 'true', neverStarted: '2h', allowOwners: 'Widget' },
    objects: [top, stuck, pod('waiting', { owner: stuck, phase: 'Pending' })],
    decisions: { 'Widget/ci-top': 'delete: matched', 'Job/ci-stuck': 'delete: never-started' },
  },
  {
    name: "a Deployment's pods are seen with references: jobs too",
    rule: { prefix: 'app', kinds: 'deployments', when: 'true', references: 'jobs' },
    objects: [app, replicas, pod('web', { owner: replicas })],
    decisions: { 'Deployment/app': 'keep: owns-kept' },
  },
])('$name', expectDecisions);
