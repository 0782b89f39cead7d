import { CONTROL_PLANE_TOOLS } from '../harness/control-plane';
import { describeMissing, provideTools } from '../harness/missing-programs';
import { demoOnCluster } from './on-cluster';
import { demoOnDump } from './on-dump';

async function demo() {
  const missing = provideTools([...CONTROL_PLANE_TOOLS, 'helm']);
  const hasControlPlane = CONTROL_PLANE_TOOLS.every((name) => !missing[name]);
  const hasHelm = !missing.helm;

  if (hasControlPlane) await demoOnCluster({ hasHelm });
  else await demoOnDump({ hasHelm });

  if (hasControlPlane && hasHelm) return;
  console.log('\nThis demo left out:');
  if (!hasControlPlane) console.log('  deleting, backing up and restoring objects on a real API server');
  if (!hasHelm) console.log('  rendering the Helm chart');
  console.log(describeMissing(missing));
}

try {
  await demo();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
// The control plane ends with this process.
process.exit();
