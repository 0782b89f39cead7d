# helm install sweeper ./chart -n sweeper --create-namespace -f examples/values.yaml
# Add --set image.repository=… --set image.digest=… for your image.

# Read a few runs, then remove this line.
dryRun: true

namespaces: [executors, builds]
maxDeletes: 1000

rules:
  # For executors that give a job two hours.
  - preset: sourcegraph
    deadline: 2h
    maxRuntime: 2h
    minAge: 3h

  - preset: evicted

  # Sets a grace mark first, and deletes the object if it is still unused a day later.
  - name: previews
    prefix: preview-
    minAge: 12h
    grace: 24h

  - name: failed-widgets
    kinds: [widgets.example.com]
    selector: team=build
    when: object.?status.?phase.orValue('') == 'Failed'
    references: jobs

# The chart knows the permissions for built-in kinds and for those of the presets, but not for widgets.
rbac:
  extraRules:
    - apiGroups: [example.com]
      resources: [widgets]
      verbs: [list, delete]

# To save each object before its delete, create a claim, and a key with age-keygen.
# backup:
#   existingClaim: sweeper-backups
#   key: age1…

pushgateway:
  url: http://pushgateway.monitoring:9091
prometheusRule:
  enabled: true
webhook:
  secretName: sweeper-webhook
