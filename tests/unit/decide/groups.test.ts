import { describe, test } from '@jest/globals';
import { claim, configMap, job, object, pod, secret } from '../../harness/objects';
import { expectDecisions } from './sweep';

const done = (name, options = {}) => job(name, { completed: '2h', ...options });
const group = '^ci-\\d+(?=-|$)';

describe('job-kept', () => {
  test.each([
    {
      name: "by default a Job's group has its name, alone or followed by a dash",
      rule: { kinds: ['secrets', 'pvc', 'cm'] },
      objects: [
        job('ci-1'),
        secret('ci-1'),
        claim('ci-1-a-b'),
        configMap('ci-1-env'),
        secret('ci-12'),
        secret('ci-1.x'),
        secret('ci-'),
      ],
      decisions: {
        'Secret/ci-1': 'keep: job-kept',
        'PersistentVolumeClaim/ci-1-a-b': 'keep: job-kept',
        'ConfigMap/ci-1-env': 'keep: job-kept',
        'Secret/ci-12': 'delete: orphaned',
        'Secret/ci-1.x': 'delete: orphaned',
        'Secret/ci-': 'delete: orphaned',
      },
      messages: { 'Secret/ci-1': 'it belongs to Job/ci-1, which is kept' },
    },
    {
      name: 'the group is deleted with its Job',
      objects: [done('ci-1'), secret('ci-1-token')],
      decisions: { 'Job/ci-1': 'delete: finished', 'Secret/ci-1-token': 'delete: orphaned' },
    },
    {
      name: 'an object in the groups of two Jobs stays with either',
      objects: [done('ci'), done('ci-1'), secret('ci-1-token')],
      decisions: { 'Job/ci-1': 'delete: finished', 'Secret/ci-1-token': 'keep: job-kept' },
      messages: { 'Secret/ci-1-token': 'it belongs to Job/ci, which is kept' },
    },
    {
      name: 'a Job that is only reported stays',
      rules: [{ prefix: 'ci-', kinds: 'jobs', action: 'report' }, { prefix: 'ci-' }],
      objects: [done('ci-1'), secret('ci-1-token')],
      decisions: { 'Job/ci-1': 'report: finished', 'Secret/ci-1-token': 'keep: job-kept' },
    },
    {
      name: 'with a pattern, names with the same whole match are one group',
      rule: { group: '^ci-(\\d)\\d*' },
      objects: [job('ci-1-step'), secret('ci-1-token'), secret('ci-12-token')],
      decisions: {
        'Job/ci-1-step': 'keep: unfinished',
        'Secret/ci-1-token': 'keep: job-kept',
        'Secret/ci-12-token': 'delete: orphaned',
      },
    },
    {
      name: 'the pattern replaces the default where both names match',
      rule: { group: '\\d+$' },
      objects: [job('ci-1'), secret('ci-1-2'), secret('ci-token-1')],
      decisions: {
        'Job/ci-1': 'keep: unfinished',
        'Secret/ci-1-2': 'delete: orphaned',
        'Secret/ci-token-1': 'keep: job-kept',
      },
    },
    {
      name: 'the default holds where either does not',
      rule: { group: '\\d+$', kinds: 'secrets' },
      objects: [
        job('ci-1'),
        secret('ci-1-token'),
        job('ci-a'),
        secret('ci-a-2'),
        secret('ci-a-token'),
        secret('ci-b'),
      ],
      decisions: {
        'Secret/ci-1-token': 'keep: job-kept',
        'Secret/ci-a-2': 'keep: job-kept',
        'Secret/ci-a-token': 'keep: job-kept',
        'Secret/ci-b': 'delete: orphaned',
      },
    },
    {
      name: 'an empty match is no group',
      rule: { group: '\\d*', kinds: 'secrets' },
      objects: [job('ci-a'), secret('ci-a-token'), secret('ci-b')],
      decisions: { 'Secret/ci-a-token': 'keep: job-kept', 'Secret/ci-b': 'delete: orphaned' },
    },
    {
      name: 'each rule groups by its own pattern',
      rules: [
        { prefix: 'a-', group: '\\d+$' },
        { prefix: 'b-', group: '^b-[a-z]' },
      ],
      objects: [
        job('x-1'),
        job('b-x', { labels: { 'sweeper/keep': 'true' } }),
        secret('a-1'),
        secret('b-xy'),
      ],
      decisions: {
        'Job/b-x': 'keep: protected, unfinished',
        'Secret/a-1': 'keep: job-kept',
        'Secret/b-xy': 'keep: job-kept',
      },
    },
    {
      name: 'other kinds are in no group',
      rule: { group, kinds: 'widgets', when: 'true' },
      objects: [job('ci-1'), object('Widget', 'ci-1-a')],
      decisions: { 'Widget/ci-1-a': 'delete: matched' },
    },
  ])('$name', expectDecisions);
});

describe('group-active', () => {
  const sibling = (options = {}) => job('ci-1-b', options);
  const queued = (owner, options = {}) => [
    owner,
    pod(`${owner.metadata.name}-pod`, { owner, phase: 'Pending', ...options }),
  ];
  const [finished, abandoned] = [[done('ci-1-a')], [job('ci-1-a', { status: { failed: 1 } })]];
  const neverStarted = queued(job('ci-1-a'));

  test.each([
    {
      name: 'a finished Job stays for an unfinished one',
      objects: [...finished, sibling()],
      state: 'unfinished',
    },
    {
      name: 'for an active one',
      objects: [...finished, ...queued(sibling({ completed: '2h' }))],
      state: 'active',
    },
    { name: 'for one that never started', objects: [...finished, ...queued(sibling())], state: 'active' },
    {
      name: 'for one idle for exactly minAge',
      objects: [...finished, sibling({ completed: '3600s' })],
      state: 'young',
    },
    {
      name: 'an abandoned Job stays for an active one',
      objects: [...abandoned, ...queued(sibling())],
      state: 'active',
    },
    { name: 'and for a young one', objects: [...abandoned, sibling({ age: '5m' })], state: 'young' },
    {
      name: 'a never-started Job stays for a running one',
      objects: [...neverStarted, ...queued(sibling(), { phase: 'Running' })],
      state: 'active',
    },
    {
      name: 'for one whose retry is Pending',
      objects: [...neverStarted, ...queued(sibling({ status: { failed: 1 } }))],
      state: 'active',
    },
    {
      name: 'for one that may yet start in time',
      objects: [...neverStarted, ...queued(sibling(), { age: '90m' })],
      state: 'active',
    },
  ])('$name', ({ objects, state }) =>
    expectDecisions({
      rule: { prefix: 'ci-1-a', group, maxRuntime: '30m', neverStarted: '2h' },
      objects,
      decisions: { 'Job/ci-1-a': 'keep: group-active' },
      messages: { 'Job/ci-1-a': `Job/ci-1-b of its group is ${state}` },
    }),
  );

  test.each([
    {
      name: 'a group that has all finished goes, whatever other groups do',
      rule: { group },
      objects: [...finished, sibling({ completed: '3601s' }), job('ci-12')],
      decisions: {
        'Job/ci-1-a': 'delete: finished',
        'Job/ci-1-b': 'delete: finished',
        'Job/ci-12': 'keep: unfinished',
      },
    },
    {
      name: 'one step at work keeps the earlier steps and what they share',
      rule: { group },
      objects: [...finished, done('ci-1-aa'), sibling(), job('ci-1-c'), secret('ci-1-token')],
      decisions: {
        'Job/ci-1-a': 'keep: group-active',
        'Job/ci-1-aa': 'keep: group-active',
        'Job/ci-1-b': 'keep: unfinished',
        'Job/ci-1-c': 'keep: unfinished',
        'Secret/ci-1-token': 'keep: job-kept',
      },
    },
    {
      name: 'a Job that stays anyway is not also kept for its group',
      rule: { group },
      objects: [job('ci-1-a'), sibling({ age: '5m' })],
      decisions: { 'Job/ci-1-a': 'keep: unfinished', 'Job/ci-1-b': 'keep: unfinished, too-young' },
    },
    {
      name: 'a young Job is not its own sibling',
      rule: { group },
      objects: [job('ci-1', { completed: '5m' })],
      decisions: { 'Job/ci-1': 'keep: too-young' },
    },
    {
      name: 'by default Jobs do not group with each other',
      objects: [job('ci-1'), ...finished],
      decisions: { 'Job/ci-1': 'keep: unfinished', 'Job/ci-1-a': 'delete: finished' },
    },
    {
      name: 'Jobs that all never started do not keep each other',
      rule: { group, neverStarted: '2h' },
      objects: [...neverStarted, ...queued(sibling(), { written: '1m' })],
      decisions: { 'Job/ci-1-a': 'delete: never-started', 'Job/ci-1-b': 'delete: never-started' },
    },
    {
      name: 'nor do Jobs that were all abandoned',
      rule: { group, maxRuntime: '30m' },
      objects: [...abandoned, sibling({ status: { failed: 1 } })],
      decisions: { 'Job/ci-1-a': 'delete: deadline-exceeded', 'Job/ci-1-b': 'delete: deadline-exceeded' },
    },
  ])('$name', expectDecisions);
});
