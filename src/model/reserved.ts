import { CONFIG_MAP, type Kind, SECRET } from '../kube/kinds';
import type { ApiObject } from '../kube/objects';

const HELM_RECORD = "it is a Helm release's record";

const SECRET_TYPES: ReadonlyMap<string | undefined, string> = new Map([
  ['helm.sh/release.v1', HELM_RECORD],
  ['kubernetes.io/service-account-token', 'it is a service account token'],
  ['bootstrap.kubernetes.io/token', 'it is a bootstrap token'],
]);

const CA_BUNDLES = ['kube-root-ca.crt', 'openshift-service-ca.crt', 'istio-ca-root-cert'];

/** Why no rule can select an object, whatever the rule says. */
export function reservedReasonOf(kind: Kind, { type, metadata: { name } }: ApiObject): string | undefined {
  if (!kind.namespaced) return 'it is cluster-scoped';
  if (kind.id === SECRET.id) return SECRET_TYPES.get(type);
  if (kind.id !== CONFIG_MAP.id) return undefined;
  if (name.startsWith('sh.helm.release.')) return HELM_RECORD;
  return CA_BUNDLES.includes(name) ? 'it is the CA bundle that every namespace gets' : undefined;
}
