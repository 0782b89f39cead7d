import { test } from '@jest/globals';
import { claim, job, pod, secret } from '../../harness/objects';
import { expectDecisions } from './sweep';

const DATA = 'PersistentVolumeClaim/ci-data';
const bound = (options = {}) => claim('ci-data', { bound: true, ...options });
const done = (name, options = {}) => job(name, { completed: '2h', ...options });

test.each([
  {
    name: 'a bound PVC stays however long it has been idle',
    objects: [bound({ age: '300d' })],
    decisions: { [DATA]: 'keep: holds-data' },
    messages: { [DATA]: 'it is bound, and does not belong to a Job that this run deletes' },
  },
  {
    name: 'so does one that names a volume, whatever its phase',
    objects: [bound({ status: { phase: 'Lost' } })],
    decisions: { [DATA]: 'keep: holds-data' },
  },
  {
    name: 'and one that only its phase calls bound',
    objects: [bound({ spec: {} })],
    decisions: { [DATA]: 'keep: holds-data' },
  },
  { name: 'an unbound one goes', objects: [claim('ci-data')], decisions: { [DATA]: 'delete: orphaned' } },
  {
    name: 'deleteBoundClaims lets it go',
    rule: { deleteBoundClaims: true },
    objects: [bound()],
    decisions: { [DATA]: 'delete: orphaned' },
  },
  {
    name: 'but not while it is mounted',
    rule: { deleteBoundClaims: true },
    objects: [bound(), pod('user', { uses: bound() })],
    decisions: { [DATA]: 'keep: in-use' },
  },
  {
    name: 'it is deleted with a Job that owns it',
    objects: [done('ci-1'), bound({ owner: done('ci-1') })],
    decisions: { 'Job/ci-1': 'delete: finished', [DATA]: 'delete: orphaned' },
  },
  {
    name: 'and with a Job of its group',
    objects: [done('ci-data'), bound()],
    decisions: { 'Job/ci-data': 'delete: finished', [DATA]: 'delete: orphaned' },
  },
  {
    name: 'not with a Job that only mounts it',
    objects: [done('ci-1', { uses: bound() }), bound()],
    decisions: { 'Job/ci-1': 'delete: finished', [DATA]: 'keep: holds-data' },
  },
  {
    name: 'not for a Job that stays',
    objects: [done('ci'), bound()],
    decisions: { [DATA]: 'keep: job-kept, holds-data' },
  },
  {
    name: 'not for a Job that went in an earlier run',
    objects: [bound({ owner: done('ci-data') })],
    decisions: { [DATA]: 'keep: holds-data' },
  },
  {
    name: 'not with an owner that is no Job',
    rules: [{ prefix: 'ci-', kinds: 'secrets', deleteBoundClaims: true }, { prefix: 'ci-' }],
    objects: [secret('ci-1'), bound({ owner: secret('ci-1') })],
    decisions: { 'Secret/ci-1': 'delete: orphaned', [DATA]: 'keep: holds-data' },
  },
])('$name', expectDecisions);
