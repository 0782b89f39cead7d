import { isDeepStrictEqual } from 'node:util';
import { generateX25519Identity, identityToRecipient } from 'age-encryption';
import { startControlPlane } from '../harness/control-plane';
import { buildMessyCluster } from '../harness/messy';
import { labelsOf } from '../harness/objects';
import { showChart, sweeperIn } from './commands';

const NEEDED = 'sg-executor-job-batches-200-secrets';

/** Scans, sweeps and restores on a real API server, and checks the result there. */
export async function demoOnCluster({ hasHelm }) {
  console.log('Starting a temporary etcd and kube-apiserver on loopback. Your own cluster is not touched.');
  const { cluster } = await startControlPlane();
  const namespaces = await buildMessyCluster(cluster);
  console.log("The namespaces ci, shop and data now have several systems' leftovers among live work.");
  const readStaying = () =>
    Promise.all(
      namespaces.flatMap(({ namespace, stay }) =>
        stay.map(({ kind, metadata }) => cluster.get(kind, namespace, metadata.name)),
      ),
    );
  const [before, needed] = [await readStaying(), await cluster.get('Secret', 'ci', NEEDED)];
  const identity = await generateX25519Identity();
  cluster.file(identity, 'key.txt');

  const sweeper = sweeperIn(cluster.address.folder, { KUBECONFIG: cluster.kubeconfig({ name: 'demo' }) });
  await sweeper('scan -A');
  console.log((await sweeper('scan -A --suggest', { saveTo: 'rules.yaml' })).trimEnd());
  await sweeper('run --config rules.yaml --dry-run', { totalsOnly: true });
  await sweeper('explain secret/shop-certificate --prefix shop- -n shop');
  if (hasHelm) await showChart(cluster.address.folder);
  await sweeper(
    `run --config rules.yaml --backup backups --backup-key ${await identityToRecipient(identity)}`,
    { totalsOnly: true },
  );

  console.log('\nChecking with the API server:');
  for (const { namespace, all, dead } of namespaces) {
    if (!isDeepStrictEqual(await cluster.deletedOf(all, namespace), labelsOf(dead)))
      throw new Error(`The wrong objects were deleted in ${namespace}.`);
  }
  console.log(`  deleted:   exactly the ${namespaces.flatMap(({ dead }) => dead).length} dead objects`);
  if (!isDeepStrictEqual(await readStaying(), before))
    throw new Error('An object that must stay was changed.');
  console.log(`  untouched: all ${before.length} others, among them a Secret that only a Gateway names`);

  await sweeper(`restore secret/${NEEDED} -n ci --backup backups --identity key.txt`);
  if (!isDeepStrictEqual((await cluster.get('Secret', 'ci', NEEDED)).data, needed.data))
    throw new Error('The restored Secret has other data.');
  console.log('\nChecking with the API server:\n  restored:  the Secret has the same data as before');
}
