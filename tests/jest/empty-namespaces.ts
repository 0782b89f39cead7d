import { afterAll, afterEach, beforeEach } from '@jest/globals';
import { sharedCluster } from '../harness/cluster';

// A search reads the whole cluster, so what one test leaves in the shared one would slow down every later test.

const cluster = sharedCluster();
let countBeforeTest = 0;

async function emptyNamespacesFrom(index) {
  for (const namespace of cluster.madeNamespaces.splice(index)) await cluster.empty(namespace);
}

beforeEach(() => {
  countBeforeTest = cluster.madeNamespaces.length;
});
afterEach(() => emptyNamespacesFrom(countBeforeTest));
// Those of `beforeAll` and of concurrent tests, for which jest calls no `afterEach`.
afterAll(() => emptyNamespacesFrom(0));
