# Deletes finished Jobs and unused Secrets of Prefect flow runs
# Category: Pipelines and data
version: 1
rules:
  # Only finished Jobs: Prefect marks a run as Crashed when its waiting Job is deleted.
  - name: prefect-failed-jobs
    kinds: [jobs]
    selector: prefect.io/flow-run-id
    when: >-
      object.?status.?conditions.orValue([]).exists(condition,
      condition.type == 'Failed' && condition.status == 'True')
    reason: the Job of the flow run has failed
    # The worker takes the delete of a failed Job for a crash, also while a retry waits.
    # The Jobs of one run differ only in the five characters that Kubernetes adds to a generated name.
    group: '^.+(?=[bcdfghjklmnpqrstvwxz2456789]{5}$)'
    # The worker learns of a crash from the failed Job, and reads its pod's log.
    minAge: 24h
    references: jobs

  - name: prefect-jobs
    kinds: [jobs]
    selector: prefect.io/flow-run-id
    when: >-
      object.?status.?conditions.orValue([]).exists(condition,
      condition.type == 'Complete' && condition.status == 'True')
    reason: the Job of the flow run has finished
    minAge: 24h
    references: jobs

  # The worker's own API key does not have this label.
  - name: prefect-secrets
    kinds: [secrets]
    selector: prefect.io/flow-run-id
    reason: no Job of a flow run uses this Secret
    minAge: 24h
    references: jobs
