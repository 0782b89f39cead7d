import { expect, test } from '@jest/globals';
import { Refusals } from '../../../src/act/refusals';
import { JOB, SECRET } from '../../../src/kube/kinds';
import { times } from '../../harness/objects';

const FORBIDDEN = { result: 'failed', note: 'a policy denies it (403)', isForbidden: true };
const DONE = { result: 'done' };

/** The outcomes of so many deletes, to which the server gives these answers. */
function outcomesOf(count, answerFor, kindAt: any = () => SECRET) {
  const refusals = new Refusals();
  return times(count, (index) => {
    const step: any = { action: 'delete', object: { kind: kindAt(index), namespace: 'ci' } };
    const untried = refusals.outcomeFor(step);
    if (!untried) refusals.record(step, answerFor(index));
    return untried ?? answerFor(index);
  });
}
const countOf = (outcomes, result) => outcomes.filter((each) => each.result === result).length;

test('of 100,000 deletes that all get 403, few are tried, and the rest say why', () => {
  const outcomes = outcomesOf(100_000, () => FORBIDDEN);
  expect(countOf(outcomes, 'failed')).toBe(66);
  expect(outcomes.at(-1).error).toMatch(
    /stopped trying to delete secrets in the namespace ci.*a policy denies it/,
  );
});

test.each<any>([
  ['49 refusals in a row', (index) => (index % 50 === 49 ? DONE : FORBIDDEN)],
  ['other failures', () => ({ result: 'failed', note: 'the server is down' })],
])('%s end nothing', (_, answerFor) => {
  expect(countOf(outcomesOf(500, answerFor), 'skipped')).toBe(0);
});

test('if only the first objects are refused, the run goes on after them', () => {
  expect(
    countOf(
      outcomesOf(1000, (index) => (index < 100 ? FORBIDDEN : DONE)),
      'done',
    ),
  ).toBe(887);
});

test('another kind is still deleted', () => {
  const outcomes = outcomesOf(
    200,
    (index) => (index < 100 ? FORBIDDEN : DONE),
    (index) => (index < 100 ? SECRET : JOB),
  );
  expect(countOf(outcomes, 'done')).toBe(100);
});
