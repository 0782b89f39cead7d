# README.md describes every value.

# The list under `rules:` in a rules file.
rules:
  - preset: sourcegraph

# Empty means the release's namespace.
namespaces: []
# Needs a ClusterRole. Prefer `namespaces` where the rules read Secrets.
allNamespaces: false
# The namespaces with these labels, such as team=ci. Also needs a ClusterRole.
namespaceSelector: ''
# A * stands for any characters.
excludeNamespaces: []

# Decide and print, with no permission to write.
dryRun: false
events: true
# Null is no cap, and 0 is no deletes.
maxDeletes: null
# A run that plans more deletes than this deletes nothing, and fails. Null is no limit.
abortAbove: null
# Names the cluster in reports, the webhook, metrics and backups.
clusterName: ''

backup:
  # A PersistentVolumeClaim in the release's namespace. Each object is saved there before its delete.
  existingClaim: ''
  # The age public key, age1…
  key: ''
  keep: 30d

schedule: '*/30 * * * *'
timeZone: ''
suspend: false
# Of the pod. The run's own time budget is a minute less.
activeDeadlineSeconds: 600
# A run's log is kept as long as its Job: 90 minutes with this schedule and this limit.
successfulJobsHistoryLimit: 3
failedJobsHistoryLimit: 3

image:
  # docs/image.md says how to build and push an image.
  repository: localhost/sweeper
  # Empty means the chart's appVersion.
  tag: ''
  # Wins over the tag.
  digest: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

fullnameOverride: ''
serviceAccount:
  create: true
  name: ''
  annotations: {}
rbac:
  create: true
  # For kinds and owners that the chart does not know.
  extraRules: []
  # `namespaces` or `cluster`: grants list on everything there, Secrets included, so that a run
  # keeps what a custom resource names.
  search: ''
  # Grants less than `search`: list on only these custom kinds, as plural.group, in the whole cluster.
  searchKinds: []

pushgateway:
  # Without /metrics/job/…: the chart adds a group of this release's own.
  url: ''
webhook:
  # The URL is a credential, so it comes from a Secret in the release's namespace.
  secretName: ''
  secretKey: url
prometheusRule:
  enabled: false
  # Keep it above the schedule's longest gap.
  successWithin: 2h
  labels: {}
  alertLabels:
    severity: warning
dashboard:
  # A ConfigMap for Grafana's sidecar. One release is enough, since the dashboard shows all.
  enabled: false

resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    memory: 128Mi
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ''
podAnnotations: {}
podLabels: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

extraArgs: []
extraEnv: []

tests:
  # Set it to false for `helm template | kubectl apply`.
  enabled: true
