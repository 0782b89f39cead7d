import { expect, test } from '@jest/globals';
import { reservedReasonOf } from '../../../src/model/select';
import { CONFIG_MAP, JOB, NAMESPACE, SECRET } from '../../../src/kube/kinds';

test.each([
  { kind: SECRET, name: 'a', type: 'helm.sh/release.v1', reserved: true },
  { kind: SECRET, name: 'a', type: 'kubernetes.io/service-account-token', reserved: true },
  { kind: SECRET, name: 'a', type: 'bootstrap.kubernetes.io/token', reserved: true },
  { kind: SECRET, name: 'kube-root-ca.crt', type: 'Opaque', reserved: false },
  { kind: CONFIG_MAP, name: 'sh.helm.release.v1.shop.v3', reserved: true },
  { kind: CONFIG_MAP, name: 'kube-root-ca.crt', reserved: true },
  { kind: CONFIG_MAP, name: 'openshift-service-ca.crt', reserved: true },
  { kind: CONFIG_MAP, name: 'istio-ca-root-cert', reserved: true },
  { kind: CONFIG_MAP, name: 'istio-ca-root-cert-copy', reserved: false },
  { kind: JOB, name: 'sh.helm.release.v1', reserved: false },
  { kind: NAMESPACE, name: 'a', reserved: true },
])('$kind.name/$name of type $type is reserved: $reserved', ({ kind, name, type, reserved }) => {
  expect(reservedReasonOf(kind, { type, metadata: { name, uid: '1' } }) !== undefined).toBe(reserved);
});
