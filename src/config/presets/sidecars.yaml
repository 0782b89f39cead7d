# Reports Jobs that only an Istio or Linkerd proxy keeps running
# Category: Any cluster
version: 1
rules:
  - name: sidecars
    kinds: [jobs]
    # No label or name identifies these Jobs.
    all: true
    # In each active pod a proxy runs, and every other container has ended and will not restart.
    # It holds for no other Job, so later rules still decide for those.
    when: >-
      pods.exists(pod, pod.?status.?phase.orValue('') == 'Running')
      && pods.all(pod, pod.?status.?phase.orValue('') in ['Succeeded', 'Failed']
      || pod.?status.?containerStatuses.orValue([]).exists(container,
      container.name in ['istio-proxy', 'linkerd-proxy'] && container.?state.?running.hasValue())
      && pod.status.containerStatuses.exists(container, container.?state.?terminated.hasValue())
      && pod.status.containerStatuses.all(container,
      container.name in ['istio-proxy', 'linkerd-proxy']
      || container.?state.?terminated.?exitCode.orValue(-1) == 0
      || container.?state.?terminated.hasValue() && pod.?spec.?restartPolicy.orValue('') == 'Never'))
    abandoned: 'true'
    reason: its work has ended, and only the mesh proxy still runs
    # Never delete: without its pod the Job runs the work again, and without the Job the result is lost.
    action: report
    minAge: 30m
    allowOwners: [CronJob.batch]
    references: jobs
