const kind = (apiVersion, plural, extra = {}) => ({
  apiVersion,
  plural,
  namespaced: true,
  custom: false,
  ...extra,
});
const custom = (apiVersion, plural, extra = {}) => kind(apiVersion, plural, { custom: true, ...extra });

/** The kinds that tests use. The custom ones are installed in every control plane. */
export const KINDS = {
  Pod: kind('v1', 'pods'),
  Secret: kind('v1', 'secrets'),
  ConfigMap: kind('v1', 'configmaps'),
  PersistentVolumeClaim: kind('v1', 'persistentvolumeclaims'),
  ServiceAccount: kind('v1', 'serviceaccounts'),
  Service: kind('v1', 'services', { etcdFolder: 'services/specs' }),
  ReplicationController: kind('v1', 'replicationcontrollers', { etcdFolder: 'controllers' }),
  Event: kind('v1', 'events'),
  PersistentVolume: kind('v1', 'persistentvolumes', { namespaced: false }),
  StorageClass: kind('storage.k8s.io/v1', 'storageclasses', { namespaced: false }),
  Namespace: kind('v1', 'namespaces', { namespaced: false }),
  Job: kind('batch/v1', 'jobs'),
  CronJob: kind('batch/v1', 'cronjobs'),
  Deployment: kind('apps/v1', 'deployments'),
  ReplicaSet: kind('apps/v1', 'replicasets'),
  StatefulSet: kind('apps/v1', 'statefulsets'),
  DaemonSet: kind('apps/v1', 'daemonsets'),
  ControllerRevision: kind('apps/v1', 'controllerrevisions'),
  Ingress: kind('networking.k8s.io/v1', 'ingresses', { etcdFolder: 'ingress' }),
  Role: kind('rbac.authorization.k8s.io/v1', 'roles'),
  RoleBinding: kind('rbac.authorization.k8s.io/v1', 'rolebindings'),
  ClusterRole: kind('rbac.authorization.k8s.io/v1', 'clusterroles', { namespaced: false }),
  ClusterRoleBinding: kind('rbac.authorization.k8s.io/v1', 'clusterrolebindings', { namespaced: false }),
  CustomResourceDefinition: kind('apiextensions.k8s.io/v1', 'customresourcedefinitions', {
    namespaced: false,
  }),
  APIService: kind('apiregistration.k8s.io/v1', 'apiservices', { namespaced: false }),
  EphemeralRunner: custom('actions.github.com/v1alpha1', 'ephemeralrunners'),
  EphemeralRunnerSet: custom('actions.github.com/v1alpha1', 'ephemeralrunnersets'),
  GithubActionRunner: custom('garo.tietoevry.com/v1alpha1', 'githubactionrunners'),
  LagoonTask: custom('crd.lagoon.sh/v1beta2', 'lagoontasks'),
  LagoonBuild: custom('crd.lagoon.sh/v1beta2', 'lagoonbuilds'),
  Workflow: custom('argoproj.io/v1alpha1', 'workflows'),
  CronWorkflow: custom('argoproj.io/v1alpha1', 'cronworkflows'),
  PipelineRun: custom('tekton.dev/v1', 'pipelineruns'),
  TaskRun: custom('tekton.dev/v1', 'taskruns'),
  Gateway: custom('gateway.networking.k8s.io/v1', 'gateways'),
  Certificate: custom('cert-manager.io/v1', 'certificates'),
  Widget: custom('example.com/v1', 'widgets'),
  // Cluster-scoped, and with a plural that cannot be guessed.
  Cactus: custom('example.com/v1', 'cacti', { namespaced: false }),
};

export function pathOf(kindName, namespace?, name?) {
  const { apiVersion, plural, namespaced } = KINDS[kindName];
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  return [root, namespaced && namespace && `namespaces/${namespace}`, plural, name].filter(Boolean).join('/');
}

export function etcdKeyOf({ kind: kindName, metadata }) {
  const { apiVersion, plural, custom: isCustom, etcdFolder = plural } = KINDS[kindName];
  return ['/registry', isCustom && apiVersion.split('/')[0], etcdFolder, metadata.namespace, metadata.name]
    .filter(Boolean)
    .join('/');
}
