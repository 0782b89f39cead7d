import { expect, test } from '@jest/globals';
import { job, secret } from '../../harness/objects';
import { checkAfter } from '../act/check';
import { sweep } from '../decide/sweep';

const rule = { group: '^ci-((?=a)a+)+$' };
const NAME = `ci-${'a'.repeat(60)}-x`;

test('a group pattern that does not end on a name leaves the namespace alone, and names the object', async () => {
  const { decisions, report } = await sweep({ objects: [secret('ci-key'), secret(NAME)], rule });
  expect([decisions, [...report.problems.errors]]).toEqual([
    [],
    [expect.stringContaining(`takes too long on Secret/${NAME}`)],
  ]);
});

test('a step is skipped, with an error, if such a name appears during the run', async () => {
  const { steps, check } = await checkAfter({ objects: [secret('ci-key')], rule }, [
    secret('ci-key'),
    job(NAME),
  ]);
  expect(await check.cancellationOf(steps[0])).toMatchObject({
    result: 'skipped',
    error: expect.stringContaining(`Job/${NAME}`),
  });
});
