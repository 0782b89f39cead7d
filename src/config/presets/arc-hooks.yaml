# Deletes what the container hooks of GitHub's ARC runners left
# Category: CI runners
version: 1
rules:
  # A running workflow pod is left to ARC, and to the preset arc-hooks-lost.
  - name: arc-hooks-pods
    kinds: [pods]
    selector: runner-pod
    pattern: '.+-(workflow|step-[0-9a-f]{8})'
    when: object.?status.?phase.orValue('') in ['Succeeded', 'Failed']
    reason: the pod of a job or step has ended, and the hook did not remove it
    minAge: 15m
    references: jobs

  # Up to version 0.7 of the hooks, a container step is a Job.
  - name: arc-hooks-jobs
    kinds: [jobs]
    selector: runner-pod
    pattern: '.+-step-[0-9a-f]{8}'
    # A Job with a running pod stays anyway. This lets a later rule, such as sidecars, report it.
    when: "!pods.exists(pod, pod.?status.?phase.orValue('') == 'Running')"
    reason: the Job of a step has finished or never started
    minAge: 1h
    # A Job that waits for the deleted volume of its runner never reaches its TTL.
    neverStarted: 6h
    references: jobs

  - name: arc-hooks-secrets
    kinds: [secrets]
    selector: runner-pod
    pattern: '.+-secret-[0-9a-f]{8}'
    reason: no job or step uses this Secret
    minAge: 1h
    references: jobs
