import { BUSYBOX } from './images';

/** Real objects for the kubelet to run, under the restricted Pod Security Standard. */

const WAIT = "trap 'exit 143' TERM; sleep 99999 & wait";

/** A claim, and its volume in a folder of the node. */
export function claimWithVolume(namespace, name, folder) {
  const common = { accessModes: ['ReadWriteOnce'], storageClassName: '' };
  const hostname = { key: 'kubernetes.io/hostname', operator: 'In', values: ['localhost'] };
  return [
    {
      kind: 'PersistentVolume',
      metadata: { name: folder },
      spec: {
        ...common,
        capacity: { storage: '1Gi' },
        claimRef: { namespace, name },
        // Unlike hostPath, this kind of volume follows fsGroup.
        local: { path: `/volumes/${folder}` },
        nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [hostname] }] } },
      },
    },
    {
      kind: 'PersistentVolumeClaim',
      metadata: { namespace, name },
      spec: { ...common, resources: { requests: { storage: '1Gi' } } },
    },
  ];
}

function work(namespace, what, script, { image = BUSYBOX, volume = undefined } = {}) {
  const name = `job-${what}`;
  const container = {
    name: 'main',
    image,
    imagePullPolicy: 'IfNotPresent',
    command: ['sh', '-c', script],
    envFrom: [{ secretRef: { name: `${name}-token` } }],
    volumeMounts: [{ name: 'data', mountPath: '/data' }],
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  };
  const spec = {
    restartPolicy: 'Never',
    automountServiceAccountToken: false,
    securityContext: { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: 'RuntimeDefault' } },
    containers: [container],
    volumes: [{ name: 'data', ...(volume ?? { persistentVolumeClaim: { claimName: `${name}-data` } }) }],
  };
  return [
    { kind: 'Secret', metadata: { namespace, name: `${name}-token` }, stringData: { TOKEN: what } },
    ...(volume ? [] : claimWithVolume(namespace, `${name}-data`, what)),
    { kind: 'Job', metadata: { namespace, name }, spec: { backoffLimit: 0, template: { spec } } },
  ];
}

export const incident = (namespace) => [
  ...work(namespace, 'evicted', `dd if=/dev/zero of=/data/file bs=1M count=3; ${WAIT}`, {
    volume: { emptyDir: { sizeLimit: '1Mi' } },
  }),
  ...work(namespace, 'crashed', 'exit 3'),
  ...work(namespace, 'never-started', 'true', { image: 'localhost/missing:1' }),
  ...work(namespace, 'running', WAIT),
];
