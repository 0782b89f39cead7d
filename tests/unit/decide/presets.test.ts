import { readdirSync } from 'node:fs';
import { join, parse } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { EVERY_INCIDENT, INCIDENTS } from '../../harness/incidents';
import { labelOf, labelsOf } from '../../harness/objects';
import { ROOT } from '../../harness/paths';
import { byLabel, rulesOf, sweep } from './sweep';

const PRESETS = Object.keys(INCIDENTS);

/** `{ 'Pod/a': 'delete' }` for what these presets must act on. */
function expectedOf(presets, deleteAbandoned = false) {
  const entries = presets.flatMap((preset) => {
    const incident = INCIDENTS[preset];
    const as = (action, objects) => objects.map((object) => [labelOf(object), action]);
    return [
      ...['delete', 'nudge', 'report'].flatMap((action) => as(action, incident[action])),
      ...as('delete', deleteAbandoned ? incident.abandoned : []),
    ];
  });
  return Object.fromEntries(entries);
}

async function actionsOf(presets, objects, keys = {}) {
  const { steps, decisions } = await sweep({
    objects,
    rules: presets.map((preset) => ({ preset, ...keys })),
  });
  expect(decisions.flatMap(({ failure }) => failure ?? [])).toEqual([]);
  return byLabel(steps, ({ action }) => action);
}

describe.each(PRESETS)('%s', (preset) => {
  const { all } = INCIDENTS[preset];

  test('acts on its incident and on none of the look-alikes', async () => {
    expect(await actionsOf([preset], all)).toEqual(expectedOf([preset]));
  });

  test('with deleteAbandoned, also deletes its abandoned pods and nothing more', async () => {
    expect(await actionsOf([preset], all, { deleteAbandoned: true })).toEqual(expectedOf([preset], true));
  });

  test("acts on nothing of another preset's incident", async () => {
    expect(await actionsOf([preset], EVERY_INCIDENT)).toEqual(expectedOf([preset]));
  });
});

test.each([
  { order: 'alphabetical', presets: PRESETS },
  { order: 'reverse', presets: PRESETS.toReversed() },
])('all presets together, in $order order, do what each does alone', async ({ presets }) => {
  expect(await actionsOf(presets, EVERY_INCIDENT)).toEqual(expectedOf(PRESETS));
  expect(await actionsOf(presets, EVERY_INCIDENT, { deleteAbandoned: true })).toEqual(
    expectedOf(PRESETS, true),
  );
});

test.each(['src/config/presets', 'docs/presets'])(
  '%s has a file for each incident, and no other',
  (folder) => {
    const names = readdirSync(join(ROOT, folder)).map((file) => parse(file).name);
    expect(names.sort()).toEqual(PRESETS.toSorted());
  },
);

test('no two rules of the presets have the same name', async () => {
  const names = (await rulesOf(PRESETS.map((preset) => ({ preset })))).map(({ name }) => name);
  expect(names).toEqual([...new Set(names)]);
});

test('no two objects of the incidents have the same kind and name', () => {
  const labels = labelsOf(EVERY_INCIDENT);
  expect(labels).toEqual([...new Set(labels)]);
});
