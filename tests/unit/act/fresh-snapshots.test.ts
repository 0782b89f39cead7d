import { expect, test } from '@jest/globals';
import { FreshSnapshots } from '../../../src/read/fresh-snapshots';
import { times } from '../../harness/objects';

/** Namespaces that were read until the time 0. Each reading takes `takes` seconds, and is noted in `reads`. */
function sourceOf({ namespaces = 1, takes = 0, fails = false, mayListCluster = false } = {}) {
  const state = { now: 0, reads: [] };
  const readAgain = async (earlier, onlyPods) => {
    state.reads.push(`${onlyPods ? 'pods' : 'all'} of ${earlier.length}`);
    const times = { beganAt: state.now, endedAt: (state.now += takes * 1000) };
    return fails ? [] : earlier.map((snapshot) => ({ ...snapshot, ...(!onlyPods && times) }));
  };
  const first: any[] = times(namespaces, (index) => ({
    namespace: `n${index}`,
    beganAt: -takes * 1000,
    endedAt: 0,
  }));
  const source = new FreshSnapshots(readAgain, () => state.now, mayListCluster);
  for (const snapshot of first) source.add(snapshot);
  return { state, source };
}

test.each([
  { name: 'a snapshot serves for 14 s', at: [0, 14], reads: [] },
  { name: 'an older one is read again, once', at: [14.1, 20], reads: ['all of 1'] },
  {
    name: 'a never-started Job needs a list of pods of its own',
    withPods: true,
    at: [0],
    reads: ['pods of 1'],
  },
  {
    name: 'one list of pods serves for 2 s',
    withPods: true,
    at: [0, 2, 2.1],
    reads: ['pods of 1', 'pods of 1'],
  },
  { name: 'a list that takes 15 s is not repeated', withPods: true, takes: 15, at: [0], reads: ['all of 1'] },
  {
    name: 'ten namespaces share one list under -A',
    namespaces: 10,
    mayListCluster: true,
    at: [15],
    reads: ['all of 10'],
  },
  { name: 'nine namespaces do not', namespaces: 9, mayListCluster: true, at: [15], reads: ['all of 1'] },
  { name: 'named namespaces do not', namespaces: 10, at: [15], reads: ['all of 1'] },
])('$name', async ({ at, reads, withPods = false, ...options }) => {
  const { source, state } = sourceOf(options);
  for (const seconds of at) {
    state.now = seconds * 1000;
    const snapshots = await Promise.all(times(3, () => source.current('n0', withPods)));
    expect(snapshots.map((snapshot) => source.isFresh(snapshot, withPods))).toEqual([true, true, true]);
  }
  expect(state.reads).toEqual(reads);
});

test('after a failed read a namespace has no snapshot, and is not read again', async () => {
  const { source, state } = sourceOf({ fails: true });
  state.now = 15_000;
  expect([await source.current('n0', false), await source.current('n0', false)]).toEqual([
    undefined,
    undefined,
  ]);
  expect(state.reads).toHaveLength(1);
});

test('a namespace that was read for other kinds does not share the list for the cluster', async () => {
  const { state, source } = sourceOf({ namespaces: 10, mayListCluster: true });
  source.add({ namespace: 'own', listed: [], beganAt: 0, endedAt: 0 } as any);
  state.now = 15_000;
  await source.current('n0', false);
  await source.current('own', false);
  expect(state.reads).toEqual(['all of 10', 'all of 1']);
});
