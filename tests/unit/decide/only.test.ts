import { expect, test } from '@jest/globals';
import { ago, job, pod, secret } from '../../harness/objects';
import { outcomesOf, sweep } from './sweep';

const work = job('ci-1', { completed: '2h' });
const [token, owned] = [secret('ci-1-token'), secret('owned', { owner: work })];
const due = secret('ci-key', { age: '9d', annotations: { 'sweeper/marked': ago('2d') } });
const [DONE, GOES, LEFT] = ['delete: finished', 'delete: orphaned', 'keep: not-in-plan'];
const grace = { grace: '1d' };
const planned = ({ metadata }, action = 'delete', ...along) => [
  metadata.uid,
  { action, takesAlong: along.map((each) => each.metadata.uid) },
];

test.each<any>([
  ['planned steps happen', [work, token], [planned(work), planned(token)], [DONE, GOES]],
  ['a step that was not planned is left', [work, token], [planned(work)], [DONE, LEFT]],
  ['a step that depends on an unplanned one is left', [work, token], [planned(token)], [LEFT, LEFT]],
  [
    'a new object of the same name is left',
    [secret('ci-1-token', { incarnation: 2 })],
    [planned(token)],
    [LEFT],
  ],
  ['a planned report allows no delete', [token], [planned(token, 'report')], [LEFT]],
  ['a planned mark allows no delete', [due], [planned(due, 'mark')], [LEFT], grace],
  ['a planned delete allows no mark', [token], [planned(token)], [LEFT], grace],
  ['a planned mark happens', [token], [planned(token, 'mark')], ['mark: orphaned'], grace],
  [
    'a planned delete is checked again',
    [token, pod('p', { uses: token })],
    [planned(token)],
    ['keep: in-use'],
  ],
  ['a listed dependent may go along', [work, owned], [planned(work, 'delete', owned)], [DONE]],
  ['an unlisted dependent keeps its owner', [work, owned], [planned(work, 'delete', token)], [LEFT]],
  ['an unlisted pod may go along', [work, pod('p', { owner: work, ended: '2h' })], [planned(work)], [DONE]],
])('with a reviewed plan, %s', async (_, objects, entries, outcomes, rule = {}) => {
  const { decisions } = await sweep({ objects, rule, only: new Map(entries) });
  expect(Object.values(outcomesOf(decisions))).toEqual(outcomes);
  expect(decisions.filter(({ action, takesAlong }) => action === 'keep' && takesAlong)).toEqual([]);
});

test('an object that is in use again says so and loses its mark, whatever the reviewed plan has', async () => {
  const { decisions } = await sweep({
    objects: [due, pod('p', { uses: due })],
    rule: grace,
    only: new Map(),
  });
  expect(outcomesOf(decisions)).toEqual({ 'Secret/ci-key': 'unmark: in-use' });
});

test.each<any>([
  { name: 'all are taken', objects: [work, token], notices: [] },
  {
    name: 'one object is gone',
    objects: [work],
    notices: [expect.stringContaining('1 of 2 reviewed steps')],
  },
  {
    name: 'one object must stay',
    objects: [work, token, pod('p', { uses: token })],
    notices: [expect.stringContaining('1 of 2 reviewed steps')],
  },
])('a notice counts the reviewed steps that were not taken: $name', async ({ objects, notices }) => {
  const { report } = await sweep({ objects, only: new Map([planned(work), planned(token)] as any) });
  expect([...report.problems.notices]).toEqual(notices);
});
