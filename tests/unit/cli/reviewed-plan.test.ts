import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { readReviewedPlan } from '../../../src/config/reviewed-plan';
import { InputError } from '../../../src/util/read-text';
import { times } from '../../harness/objects';

const folder = mkdtempSync(join(tmpdir(), 'sweeper-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content) {
  writeFileSync(join(folder, 'plan.json'), content);
  return readReviewedPlan(join(folder, 'plan.json'), {
    stop: new AbortController().signal,
    checkpoint: async () => {},
  });
}

const step = { uid: 'a', action: 'delete', result: 'planned', takesAlong: [{ kind: 'Secret', uid: 'b' }] };
const report = (keys = {}) =>
  JSON.stringify(
    {
      version: 1,
      dryRun: true,
      notices: ['a "]}" é'],
      objects: [step, { uid: 'c', action: 'keep', result: 'kept' }],
      ...keys,
    },
    null,
    2,
  );
const WITH_BOM = `\uFEFF${report()}`;

test.each<any>([
  ['as it was printed', report()],
  ['on one line', JSON.stringify(JSON.parse(report()))],
  ['with CRLF', `${report()}\n\n`.replaceAll('\n', '\r\n')],
  ['with a byte order mark', WITH_BOM],
  ['in UTF-16, as PowerShell saves it', Buffer.from(WITH_BOM, 'utf16le')],
  ['with a list of objects that a later release added', report({ later: [{ name: 'a' }] })],
  ['with a step that the reviewer moved to another list', report({ rejected: [{ ...step, uid: 'd' }] })],
])('a plan %s gives its planned steps', async (_, content) => {
  expect([...(await read(content))]).toEqual([['a', { action: 'delete', takesAlong: ['b'] }]]);
});

test('a long plan is read whole', async () => {
  const objects = times(3000, (index) => ({ ...step, uid: `uid-${index}`, note: '"\\ 🧹' }));
  expect((await read(report({ objects }))).size).toBe(3000);
});

test.each<any>([
  ['is empty', '', 'is not a whole JSON report'],
  ['is the table', 'OUTCOME  KIND\nwould delete  Job', 'is not a whole JSON report'],
  ['was truncated', report().slice(0, -20), 'is not a whole JSON report'],
  ['holds two reports', report() + report(), 'is not a whole JSON report'],
  ['has stderr before it', `notice: a\n${report()}`, 'is not a whole JSON report'],
  ['holds only the objects', JSON.stringify([step]), 'is not a whole JSON report'],
  ['has another version', report({ version: 2 }), 'is not a report of version 1'],
  ['is from a real run', report({ dryRun: false }), 'is the report of a real run'],
  ['has an entry without a UID', report({ objects: [{ action: 'delete' }] }), 'lacks its uid'],
  [
    'is nested too deeply',
    report().replace('"delete"', `"delete", "a": ${'['.repeat(50)}${']'.repeat(50)}`),
    'has an entry',
  ],
])('a plan that %s is refused', async (_, content, cause) => {
  const error = await read(content).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(cause);
});
