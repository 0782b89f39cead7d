import { describe, expect, test } from '@jest/globals';
import { carryOut } from '../../../src/act/write';
import { BackupError } from '../../../src/backup/error';
import { Interrupted } from '../../../src/kube/errors';
import { timestampOf } from '../../../src/util/text';
import { configMap, job, NOW, pod, secret } from '../../harness/objects';
import { sweep } from '../decide/sweep';
import { faultyClient, lostAnswer, refused } from './faulty-client';

const withRevision = (given, metadata = {}) => ({
  ...given,
  metadata: { ...given.metadata, namespace: 'ci', resourceVersion: '7', ...metadata },
});
const work = withRevision(job('ci-1', { completed: '2h' }));
const token = withRevision(secret('token', { owner: work }));
const settings = withRevision(configMap('settings', { owner: work }));
const metadataList = (...items) => ({ kind: 'PartialObjectMetadataList', items });
const listOf = ({ apiVersion, kind }, ...items) => ({ apiVersion, kind: `${kind}List`, items });
const ALLOWED = { isStillChecked: () => true };
const CANCELLED = { cancelled: { result: 'skipped', note: 'cancelled' } };
const [CONFLICT, NOT_FOUND] = [refused(409, 'Conflict'), refused(404, 'NotFound')];

/** Carries out the step for `work`. `writes` and `checks` are given in turn, and `reads` by the object's name. */
async function write({
  writes = [],
  reads = {},
  checks = [],
  rule = {},
  objects = [work],
  backup,
  mayRetry = () => true,
  stopped,
}: any) {
  const [step] = (await sweep({ objects, rule })).steps;
  const [pendingWrites, pendingChecks] = [[...writes], [...checks]];
  const { client, sent, bodies, stop } = faultyClient((request) =>
    request.startsWith('GET') ? reads[request.slice(4)] : pendingWrites.shift(),
  );
  const saved = [];
  const save = async ({ metadata }, { deletedWith }) => {
    if (backup instanceof Error) throw backup;
    const label = metadata.name + (deletedWith ? ` with ${deletedWith}` : '');
    saved.push(label);
    return { discard: async () => void saved.splice(saved.indexOf(label), 1) };
  };
  const check = async () => {
    if (stopped === 'during the check') stop();
    return pendingChecks.shift() ?? ALLOWED;
  };
  if (stopped === 'before') stop();
  const backups: any = backup && { save };
  const outcome: any = await carryOut(step, {
    client,
    backups,
    times: { now: NOW, markTime: NOW },
    check,
    mayRetry,
  });
  return { outcome, result: outcome.result, sent, bodies, saved };
}

test('a delete names the revision that was decided on', async () => {
  const { result, bodies } = await write({});
  const preconditions = { uid: work.metadata.uid, resourceVersion: '7' };
  expect([result, bodies]).toMatchObject(['done', [{ preconditions, propagationPolicy: 'Background' }]]);
});

test('a delete that a finalizer holds says so', async () => {
  const { outcome } = await write({ writes: [withRevision(work, { finalizers: ['a', 'b'] })] });
  expect(outcome).toEqual({ result: 'done', held: true, note: 'held by a, b' });
});

const DELETE = 'DELETE ci-1';
const LOOK = 'GET ci-1';
const PATCH = 'PATCH ci-1';
const grace = { grace: '1d' };
const marked = withRevision(work, {
  annotations: {
    'sweeper/marked': timestampOf(NOW),
    'sweeper/marked-by': 'rule-1',
    'sweeper/due-at': timestampOf(NOW + 86_400),
  },
});

test.each<any>([
  { name: 'the object is gone', writes: [NOT_FOUND], result: 'gone', sent: [DELETE] },
  { name: 'the object has changed', writes: [CONFLICT], result: 'changed', sent: [DELETE] },
  { name: 'the server refuses', writes: [refused(403)], result: 'failed', sent: [DELETE] },
  { name: 'a gateway says 404', writes: [refused(404)], result: 'failed', sent: [DELETE] },
  { name: 'the check cancels it', checks: [CANCELLED], result: 'skipped', sent: [] },
  { name: 'a retry works', writes: [refused(429)], result: 'done', sent: [DELETE, DELETE] },
  {
    name: 'no retry is allowed',
    writes: [refused(500)],
    mayRetry: () => false,
    result: 'failed',
    sent: [DELETE],
  },
  {
    name: 'the check cancels a retry',
    writes: [refused(429)],
    checks: [ALLOWED, CANCELLED],
    result: 'skipped',
    sent: [DELETE],
  },
  {
    name: 'the check is too old by then, and the next one cancels it',
    checks: [{ isStillChecked: () => false }, CANCELLED],
    result: 'skipped',
    sent: [],
  },
  { name: 'the run was stopped', stopped: 'before', result: 'skipped', sent: [] },
  { name: 'the run is stopped during the check', stopped: 'during the check', result: 'skipped', sent: [] },
  {
    name: 'the run is stopped while it is in flight',
    writes: [new Interrupted('stopped')],
    result: 'failed',
    sent: [DELETE],
  },
  { name: 'it only reports', rule: { action: 'report' }, result: 'done', sent: [] },
  {
    name: 'it only reports, and the check cancels it',
    rule: { action: 'report' },
    checks: [CANCELLED],
    result: 'skipped',
    sent: [],
  },
  {
    name: 'it only reports, and the run was stopped',
    rule: { action: 'report' },
    stopped: 'before',
    result: 'skipped',
    sent: [],
  },
  { name: 'it marks', rule: grace, result: 'done', sent: [PATCH] },
  { name: 'it nudges', rule: { action: 'nudge' }, result: 'done', sent: [PATCH] },
])('when $name, the result is $result', async ({ result, sent, ...given }) => {
  expect(await write(given)).toMatchObject({ result, sent });
});

test.each<any>([
  { name: 'the retry finds it gone', retry: NOT_FOUND, outcome: { result: 'done' } },
  { name: 'it is gone after a conflict', now: [], outcome: { result: 'done' } },
  {
    name: 'it is terminating',
    now: [withRevision(work, { deletionTimestamp: timestampOf(NOW), finalizers: ['a'] })],
    outcome: { result: 'done', held: true, note: 'held by a' },
  },
  { name: 'it is still there', now: [work], outcome: { result: 'changed' } },
  {
    name: 'another has its name',
    now: [withRevision(work, { uid: 'new', deletionTimestamp: timestampOf(NOW) })],
    outcome: { result: 'changed' },
  },
  {
    name: 'the check cancels the retry, and it is gone',
    checks: [ALLOWED, CANCELLED],
    now: [],
    outcome: { result: 'done' },
  },
  {
    name: 'the check cancels the retry, and it is there',
    checks: [ALLOWED, CANCELLED],
    now: [work],
    outcome: CANCELLED.cancelled,
  },
  { name: 'it has the mark', rule: grace, now: [marked], outcome: { result: 'done' } },
  { name: 'it lacks the mark', rule: grace, now: [work], outcome: { result: 'changed' } },
  { name: 'the object to mark is gone', rule: grace, retry: NOT_FOUND, outcome: { result: 'gone' } },
  {
    name: 'the object to mark is gone after a conflict',
    rule: grace,
    now: [],
    outcome: { result: 'changed' },
  },
])('after a lost answer, if $name', async ({ retry = CONFLICT, now = [], outcome, ...given }) => {
  const reads = { 'ci-1': metadataList(...now) };
  expect((await write({ ...given, writes: [lostAnswer(), retry], reads })).outcome).toEqual(outcome);
});

describe('with a backup', () => {
  const objects = [work, token, settings, pod('p', { owner: work, ended: '2h' })];
  const all = {
    'ci-1': listOf(work, work),
    token: listOf(token, token),
    settings: listOf(settings, settings),
  };
  const ALL = ['ci-1', 'settings with Job/ci-1', 'token with Job/ci-1'];
  const changed = (given, metadata) => ({
    [given.metadata.name]: listOf(given, withRevision(given, metadata)),
  });

  test.each<any>([
    { name: 'the delete works', result: 'done', saved: ALL },
    { name: 'another run deleted it first', writes: [NOT_FOUND], result: 'gone', saved: ALL },
    {
      name: 'the delete may have worked',
      writes: [refused(500), refused(403)],
      result: 'failed',
      saved: ALL,
    },
    {
      name: 'the only attempt may have worked',
      writes: [new Interrupted('stopped')],
      result: 'failed',
      saved: ALL,
    },
    { name: 'the delete is refused', writes: [refused(403)], result: 'failed', saved: [] },
    { name: 'the delete meets a change', writes: [CONFLICT], result: 'changed', saved: [] },
    { name: 'a dependent is gone', reads: { token: listOf(token) }, result: 'done', saved: ALL.slice(0, 2) },
  ])('if $name, the backups are $saved', async ({ reads, result, saved, ...given }) => {
    const written = await write({ ...given, objects, backup: true, reads: { ...all, ...reads } });
    expect([written.result, written.saved, written.sent.includes(DELETE)]).toEqual([result, saved, true]);
  });

  test.each<any>([
    { name: 'the object is gone', reads: { 'ci-1': listOf(work) }, result: 'gone' },
    { name: 'the object has changed', reads: changed(work, { resourceVersion: '8' }), result: 'changed' },
    { name: 'a dependent has changed', reads: changed(token, { resourceVersion: '8' }), result: 'changed' },
    { name: 'a dependent was replaced', reads: changed(token, { uid: 'new' }), result: 'changed' },
    { name: 'a dependent cannot be read', reads: { token: refused(403) }, result: 'failed' },
    {
      name: 'the run is stopped during a read',
      reads: { token: new Interrupted('stopped') },
      result: 'skipped',
    },
    { name: 'the disk is full', backup: new BackupError('full'), result: 'failed' },
    { name: 'the check after the backup cancels it', checks: [ALLOWED, CANCELLED], result: 'skipped' },
  ])('if $name, nothing is deleted and no backup stays', async ({ reads, result, ...given }) => {
    const written = await write({ backup: true, ...given, objects, reads: { ...all, ...reads } });
    expect([written.result, written.saved, written.sent.includes(DELETE)]).toEqual([result, [], false]);
  });

  test('the values of an object that stays are not fetched', async () => {
    expect(await write({ objects, backup: true, checks: [CANCELLED] })).toMatchObject({
      result: 'skipped',
      sent: [],
    });
  });

  test('a mark saves nothing', async () => {
    expect(await write({ backup: true, rule: grace })).toMatchObject({ sent: [PATCH], saved: [] });
  });

  test('a backup stays if a lost attempt can still work', async () => {
    const reads = {
      get 'ci-1'() {
        return looks.shift();
      },
    };
    const looks = [listOf(work, work), metadataList(work)];
    const given = { backup: true, reads, writes: [lostAnswer()], checks: [ALLOWED, ALLOWED, CANCELLED] };
    expect(await write(given)).toMatchObject({
      result: 'skipped',
      sent: [LOOK, DELETE, LOOK],
      saved: ['ci-1'],
    });
  });
});
