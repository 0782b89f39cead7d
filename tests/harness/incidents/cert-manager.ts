import { ago, object, secret } from '../objects';

const issued = (name, certificate, { annotations = {}, ...options } = {} as any) =>
  secret(name, {
    age: '400d',
    written: '100d',
    manager: 'cert-manager-certificates-issuing',
    labels: { 'controller.cert-manager.io/fao': 'true' },
    annotations: { 'cert-manager.io/certificate-name': certificate, ...annotations },
    ...options,
  });

export default {
  delete: [issued('retired-tls', 'retired', { annotations: { 'sweeper/marked': ago('8d') } })],
  leave: [
    object('Certificate', 'current'),
    issued('current-tls', 'current'),
    issued('waiting-tls', 'waiting', { annotations: { 'sweeper/marked': ago('6d') } }),
    issued('still-valid-tls', 'still-valid', { written: '80d' }),
    issued('copied-tls', 'elsewhere', { manager: 'kubernetes-replicator' }),
    issued('source-tls', 'source', {
      annotations: { 'reflector.v1.k8s.emberstack.com/reflection-allowed': 'true' },
    }),
    issued('served-tls', 'served'),
    object('Gateway', 'public', {
      spec: { listeners: [{ tls: { certificateRefs: [{ name: 'served-tls' }] } }] },
    }),
  ],
};
