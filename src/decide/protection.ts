import type { Metadata } from '../kube/objects';

/** Secrets that no rule selects, by their type. */
export const RESERVED_SECRET_TYPES: ReadonlyMap<string, string> = new Map([
  ['helm.sh/release.v1', "it is a Helm release's record"],
  ['kubernetes.io/service-account-token', 'it is a service account token'],
]);

const KEEP = 'sweeper/keep';
const HELM_POLICY = 'helm.sh/resource-policy';

const DEPLOYMENT_TOOL_MARKS = Object.entries({
  'meta.helm.sh/release-name': 'Helm',
  'helm.sh/hook': 'Helm',
  'argocd.argoproj.io/tracking-id': 'Argo CD',
  'argocd.argoproj.io/instance': 'Argo CD',
  'kustomize.toolkit.fluxcd.io/name': 'Flux',
});

/** Why an object's own marks protect it. */
export function protectionOf({ labels, annotations, ownerReferences }: Metadata): string | undefined {
  const valuesOf = (key: string): string[] =>
    [labels?.[key], annotations?.[key]].filter((value) => value !== undefined).map(String);
  if (valuesOf(KEEP).some((value) => value !== 'false')) return `it is marked ${KEEP}`;
  // Helm ignores case and spaces here.
  if (valuesOf(HELM_POLICY).some((value) => value.trim().toLowerCase() === 'keep'))
    return `its ${HELM_POLICY} is keep`;
  // Controllers copy these marks to their children, which the tool does not manage.
  if (ownerReferences?.length) return undefined;
  const managed = DEPLOYMENT_TOOL_MARKS.find(([key]) => valuesOf(key).length > 0);
  return managed && `${managed[1]} manages it (${managed[0]}) and would make it again`;
}
