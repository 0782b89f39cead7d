import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { copyInto, copyProgram, FOLDER } from '../harness/images';
import { ROOT } from '../harness/paths';
import { eventually, freePort, mustRun } from '../harness/processes';
import { findTool, onPath, unpacked } from '../harness/tools';
import { addBusybox, PAUSE } from './images';

/** A throwaway virtual machine with a kubelet. Nothing here runs a kubelet on the host, or touches the host's cgroups. */

const API_SERVER = '10.96.0.1';
const NODE_ADDRESS = '10.96.0.15';
const MODULES = [
  'virtio_pci',
  'virtio_blk',
  'virtio_net',
  'crc32c_generic',
  'ext4',
  'overlay',
  'bridge',
  'veth',
];
/** The folders of the node that volumes can use. */
export const VOLUME_FOLDERS = ['backups', 'crashed', 'never-started', 'running'];

for (const program of ['qemu-system-x86_64', 'mke2fs'])
  assert(onPath(program), `This needs ${program}: install the packages qemu-system-x86 and e2fsprogs.`);

const PACKAGES = unpacked('node-packages', (aptCache) => [
  /Depends: (linux-image-\S+)/.exec(aptCache('depends', 'linux-image-cloud-amd64'))[1],
  ...['busybox-static', 'containerd', 'crun', 'libyajl2', 'containernetworking-plugins'],
]);
const inPackages = (path) => join(PACKAGES, path);
export const BUSYBOX_PROGRAM = inPackages('bin/busybox');
const [KERNEL_VERSION] = readdirSync(inPackages('lib/modules'));

function write(root, path, content) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), typeof content === 'string' ? content : JSON.stringify(content), {
    mode: 0o755,
  });
}

/** The modules that are not built into the kernel, each after those that it needs. */
function modulesInOrder() {
  execFileSync(BUSYBOX_PROGRAM, ['depmod', '-b', PACKAGES, KERNEL_VERSION]);
  const lines = readFileSync(inPackages(`lib/modules/${KERNEL_VERSION}/modules.dep`), 'utf8')
    .trim()
    .split('\n');
  const needs = new Map(
    lines.map((line) => line.split(/:? +|:$/)).map(([path, ...rest]) => [path, rest.filter(Boolean)]),
  );
  const withNeeds = (path) => [...needs.get(path).flatMap(withNeeds), path];
  return [
    ...new Set(
      [...needs.keys()].filter((path) => MODULES.includes(basename(path, '.ko'))).flatMap(withNeeds),
    ),
  ];
}

/** It only mounts the disk, since a container runtime cannot leave an initramfs. */
function makeInitramfs() {
  const root = join(FOLDER, 'initramfs');
  const modules = modulesInOrder();
  addBusybox(root, BUSYBOX_PROGRAM);
  for (const path of modules)
    copyInto(root, inPackages(`lib/modules/${KERNEL_VERSION}/${path}`), basename(path));
  const script = [
    '#!/bin/sh',
    'mkdir -p /dev /disk && mount -t devtmpfs devtmpfs /dev',
    ...modules.map((path) => `insmod /${basename(path)}`),
    'until mount -t ext4 /dev/vda /disk; do sleep 1; done',
    'umount /dev',
    'exec switch_root /disk /init',
  ];
  write(root, 'init', script.join('\n'));
  const archive = join(FOLDER, 'initramfs.cpio');
  execFileSync('sh', ['-c', 'find . | "$0" cpio -o -H newc > "$1" 2>/dev/null', BUSYBOX_PROGRAM, archive], {
    cwd: root,
  });
  return archive;
}

function configurationOf(cluster, kubeletPort) {
  const server = { server: `https://${API_SERVER}:443`, 'certificate-authority': '/etc/ca.crt' };
  const addresses = {
    subnet: '10.96.0.0/24',
    rangeStart: '10.96.0.100',
    rangeEnd: '10.96.0.250',
    gateway: NODE_ADDRESS,
  };
  const cri = 'plugins."io.containerd.grpc.v1.cri"';
  return {
    init: readFileSync(join(ROOT, 'tests/node/init.sh'), 'utf8'),
    'etc/passwd': 'root:x:0:0::/:/bin/sh\n',
    'etc/group': 'root:x:0:\n',
    'etc/hosts': '127.0.0.1 localhost\n',
    'etc/resolv.conf': 'nameserver 127.0.0.1\n',
    'etc/machine-id': `${'1'.repeat(32)}\n`,
    'etc/os-release': 'PRETTY_NAME="sweeper test node"\n',
    'etc/ca.crt': readFileSync(cluster.certificateFile, 'utf8'),
    'etc/kubeconfig.json': {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'node',
      contexts: [{ name: 'node', context: { cluster: 'node', user: 'node' } }],
      clusters: [{ name: 'node', cluster: server }],
      users: [{ name: 'node', user: { token: cluster.address.tokens.admin } }],
    },
    'etc/kubelet.json': {
      apiVersion: 'kubelet.config.k8s.io/v1beta1',
      kind: 'KubeletConfiguration',
      port: kubeletPort,
      containerRuntimeEndpoint: 'unix:///run/containerd/containerd.sock',
      cgroupDriver: 'cgroupfs',
      makeIPTablesUtilChains: false,
      authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
      authorization: { mode: 'AlwaysAllow' },
      clusterDNS: ['127.0.0.1'],
      evictionHard: { 'memory.available': '50Mi' },
      imageGCHighThresholdPercent: 100,
      // An emulated machine is slow, and should spend its time on the pods.
      runtimeRequestTimeout: '10m',
      volumeStatsAggPeriod: '20s',
      nodeStatusUpdateFrequency: '60s',
      nodeLeaseDurationSeconds: 240,
    },
    'etc/containerd/config.toml': [
      'version = 2',
      `[${cri}]`,
      `sandbox_image = "${PAUSE}"`,
      'disable_apparmor = true',
      `[${cri}.cni]`,
      'bin_dir = "/opt/cni/bin"',
      '[timeouts]',
      ...['shim.cleanup', 'shim.load', 'shim.shutdown', 'task.state'].map(
        (name) => `"io.containerd.timeout.${name}" = "60s"`,
      ),
    ].join('\n'),
    'etc/cni/net.d/pods.conflist': {
      cniVersion: '0.4.0',
      name: 'pods',
      plugins: [{ type: 'bridge', bridge: 'pods', ipam: { type: 'host-local', ranges: [[addresses]] } }],
    },
  };
}

async function makeDisk(cluster, kubeletPort, images) {
  const root = join(FOLDER, 'disk');
  for (const folder of [
    'dev',
    'proc',
    'sys',
    'run',
    'tmp',
    'var/log',
    ...VOLUME_FOLDERS.map((name) => `volumes/${name}`),
  ])
    mkdirSync(join(root, folder), { recursive: true });
  addBusybox(root, BUSYBOX_PROGRAM);
  const runtime = ['containerd', 'containerd-shim-runc-v2', 'ctr'].map((name) =>
    inPackages(`usr/bin/${name}`),
  );
  for (const program of [...runtime, findTool('kubelet'), onPath('mount'), onPath('umount')])
    copyProgram(root, program);
  // Under emulation, crun starts a container many times faster than runc.
  copyProgram(root, inPackages('usr/bin/crun'), '/bin/runc', inPackages('usr/lib/x86_64-linux-gnu'));
  for (const name of ['bridge', 'host-local', 'loopback'])
    copyProgram(root, inPackages(`usr/lib/cni/${name}`), `/opt/cni/bin/${name}`);
  for (const [path, content] of Object.entries(configurationOf(cluster, kubeletPort)))
    write(root, path, content);
  symlinkSync('../run', join(root, 'var/run'));
  symlinkSync('/proc/mounts', join(root, 'etc/mtab'));
  cpSync(images, join(root, 'images'), { recursive: true });
  const disk = join(FOLDER, 'disk.img');
  await mustRun('mke2fs', ['-q', '-t', 'ext4', '-E', 'lazy_itable_init=0', '-d', root, disk, '4G']);
  return disk;
}

/** Starts the machine with these images, and waits until its node is ready. It ends with this process. */
export async function startNode(cluster, images) {
  const kubeletPort = await freePort();
  const consoleLog = join(FOLDER, 'console.log');
  // With `restrict`, the machine reaches only what `guestfwd` names: the API server on loopback.
  const network = [
    'user,id=net,restrict=on,ipv6=off,net=10.96.0.0/24',
    `guestfwd=tcp:${API_SERVER}:443-cmd:${BUSYBOX_PROGRAM} nc 127.0.0.1 ${new URL(cluster.address.server).port}`,
    `hostfwd=tcp:127.0.0.1:${kubeletPort}-${NODE_ADDRESS}:${kubeletPort}`,
  ];
  const options = {
    accel: 'tcg,tb-size=1024',
    cpu: 'Westmere',
    // With two emulated CPUs, or with random addresses, programs start far more slowly.
    smp: '1',
    append:
      'console=ttyS0 quiet panic=-1 norandmaps nokaslr mitigations=off init_on_alloc=0 nosoftlockup tsc=reliable',
    m: '3072',
    display: 'none',
    serial: `file:${consoleLog}`,
    kernel: inPackages(`boot/vmlinuz-${KERNEL_VERSION}`),
    initrd: makeInitramfs(),
    drive: `file=${await makeDisk(cluster, kubeletPort, images)},if=virtio,format=raw,cache=unsafe`,
    netdev: network.join(),
  };
  const devices = ['virtio-rng-pci', 'virtio-net-pci,netdev=net,romfile='].flatMap((name) => [
    '-device',
    name,
  ]);
  const args = Object.entries(options).flatMap(([name, value]) => [`-${name}`, value]);
  const qemu = spawn('qemu-system-x86_64', ['-nodefaults', '-no-reboot', ...args, ...devices], {
    stdio: 'inherit',
  });
  process.prependListener('exit', () => qemu.kill('SIGKILL'));

  const isReady = async () => {
    if (qemu.exitCode !== null)
      throw new Error(`The machine stopped:\n${readFileSync(consoleLog, 'utf8').slice(-3000)}`);
    const { body } = await cluster.request('GET', '/api/v1/nodes/localhost');
    return body.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
  };
  await eventually('the node', isReady, 900);
  // No controller runs that would remove the taint of a new node.
  await cluster.call('PATCH', '/api/v1/nodes/localhost', { spec: { taints: null } });
}
