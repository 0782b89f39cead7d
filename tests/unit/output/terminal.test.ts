import { Writable } from 'node:stream';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { Terminal } from '../../../src/output/terminal';
import { Problems } from '../../../src/util/problems';

const ERASE = '\r\u001b[2K';

function stream({ isTTY = false, failure = undefined } = {}): any {
  const write = (chunk, _, done) => {
    target.text += chunk;
    done(failure && Object.assign(new Error(failure), { code: failure }));
  };
  const target = Object.assign(new Writable({ write }), { isTTY, columns: 80, text: '' });
  return target;
}

beforeEach(() => void jest.useFakeTimers({ doNotFake: ['nextTick'] }));
afterEach(() => void jest.useRealTimers());

function logOfWork({ isTTY, msForEach }) {
  const err = stream({ isTTY });
  const terminal = new Terminal(stream(), err, {});
  terminal.begin('Sweeping', 4);
  jest.advanceTimersByTime(msForEach);
  terminal.advance('Sweeping');
  terminal.log('deleted one');
  terminal.end();
  return err.text;
}

test('long work on a terminal has a bar with counts and time left, which stays below the log and then goes', () => {
  const bar = 'Sweeping [#####---------------] 1/4, 1m30s left';
  expect(logOfWork({ isTTY: true, msForEach: 30_000 })).toBe(
    `${ERASE}${bar}${ERASE}deleted one\n${bar}${ERASE}`,
  );
});

test.each([
  { when: 'in a pipe', isTTY: false, msForEach: 30_000 },
  { when: 'for short work', isTTY: true, msForEach: 10 },
])('there is no bar $when', (situation) => {
  expect(logOfWork(situation)).toBe('deleted one\n');
});

test.each([
  { failure: 'EPIPE', errors: [] },
  { failure: 'ENOSPC', errors: ['cannot write to stdout (ENOSPC)'] },
])('$failure on stdout gives the errors $errors', async ({ failure, errors }) => {
  const problems = new Problems();
  await new Terminal(stream({ failure }), stream(), {}).print(['a line'], problems);
  expect([...problems.errors]).toEqual(errors);
});

test('errors come last, each on one line', async () => {
  const [problems, err] = [new Problems(), stream()];
  problems.fail('two\nlines');
  problems.warn('take care');
  await new Terminal(stream(), err, {}).printProblems(problems);
  expect(err.text).toBe('warning: take care\nerror: two\\u000alines\n');
});
