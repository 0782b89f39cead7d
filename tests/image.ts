import assert from 'node:assert/strict';
import { chmodSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { startControlPlane } from './harness/control-plane';
import { helmOn, mountConfigMap, podOf, tokenOf } from './harness/helm';
import { buildah, buildSweeper, FOLDER, standInBases, STORAGE } from './harness/images';
import { INCIDENTS } from './harness/incidents';
import { labelsOf } from './harness/objects';
import { ROOT } from './harness/paths';
import { eventually, listen, start } from './harness/processes';

/** `npm run test:image`: builds the Dockerfile with buildah and runs the chart's pod from it. It pulls nothing. */

const passed = (what) => console.log(`ok: ${what}`);

await buildSweeper('sweeper', ...(await standInBases()), '--build-arg=VERSION=1.2.3');
const { config } = JSON.parse(await buildah('inspect', '--type=image', 'sweeper')).OCIv1;
const container = await buildah('from', '--pull-never', 'sweeper');
const files = await buildah('mount', container);
assert.deepEqual(readdirSync(join(files, 'app')).sort(), ['LICENSE', 'bin', 'dist', 'package.json']);
assert.equal(config.User, '65532:65532');
assert.equal(config.Labels['org.opencontainers.image.version'], '1.2.3');
for (const file of ['dist/sbom.cdx.json', 'dist/LICENSES.txt'])
  assert.equal(readFileSync(join(files, 'app', file), 'utf8'), readFileSync(join(ROOT, file), 'utf8'));
passed('the image builds, and holds the bundle alone, with its SBOM and licences');

const { cluster, address } = await startControlPlane();
const incident = INCIDENTS.sourcegraph;
const namespace = await cluster.namespace(incident.all);
await helmOn(cluster).install({}, { namespace });
const [{ args, volumeMounts }] = podOf([await cluster.get('CronJob', namespace, 'sweeper')]).spec.containers;

const [rules, account] = [join(FOLDER, 'rules'), join(FOLDER, 'account')];
cpSync(await mountConfigMap(cluster, namespace, 'sweeper'), rules, { recursive: true });
cpSync(cluster.certificateFile, join(account, 'ca.crt'));
writeFileSync(join(account, 'token'), await tokenOf(cluster, namespace, 'sweeper'));
writeFileSync(join(account, 'namespace'), namespace);
chmodSync(FOLDER, 0o755);

/** Starts the container with what the kubelet would give it, and an API server at this port. */
function startPod(port) {
  return start('buildah', [
    ...[...STORAGE, 'run', '--isolation=chroot', '--cap-drop=all'],
    ...['--env=KUBERNETES_SERVICE_HOST=127.0.0.1', `--env=KUBERNETES_SERVICE_PORT=${port}`],
    `--volume=${rules}:${volumeMounts[0].mountPath}:ro`,
    `--volume=${account}:/var/run/secrets/kubernetes.io/serviceaccount:ro`,
    ...[container, '--', ...config.Entrypoint, ...args],
  ]);
}

const sweep = await startPod(new URL(address.server).port).ended;
assert.equal(sweep.code, 0, sweep.stderr);
assert.match(sweep.stdout, /in-cluster/);
assert.deepEqual(await cluster.deletedOf(incident.all, namespace), labelsOf(incident.delete));
passed("the chart's pod sweeps with its mounted token, as user 65532 with no capabilities");

/** The last of a process's descendants, which under buildah is the container's. */
function innermost(pid) {
  const [child] = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
  );
  return child ? innermost(Number(child)) : pid;
}

let asked = false;
const [cert, key] = ['crt', 'key'].map((type) => readFileSync(join(address.folder, `apiserver.${type}`)));
const waiting = startPod(await listen(createServer({ cert, key }, () => (asked = true))));
await eventually('a request to the server that never answers', () => asked);
process.kill(innermost(waiting.child.pid), 'SIGTERM');
assert.match((await waiting.ended).stderr, /^error: stopped by SIGTERM/m);
passed('SIGTERM ends a run with its reason');
process.exit(0);
