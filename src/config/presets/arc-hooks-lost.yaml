# Reports running workflow pods whose ARC runner is gone
# Category: CI runners
version: 1
rules:
  - name: arc-hooks-lost
    kinds: [pods]
    selector: runner-pod
    pattern: '.+-(workflow|step-[0-9a-f]{8})'
    when: object.?status.?phase.orValue('') == 'Running'
    # The guards keep a pod while the pod that its label names exists.
    ownedBy:
      kind: Pod
      name: metadata.labels['runner-pod']
    abandoned: 'true'
    reason: the pod of its runner is gone
    minAge: 1h
    references: jobs
    # The runner may be in another namespace, where it is not looked for.
    action: report
