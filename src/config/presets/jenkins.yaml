# Deletes agent pods that Jenkins' Kubernetes plugin left
# Category: CI runners
version: 1
rules:
  # A pod's volumes have the same label. The pod owns them, so they are deleted with it.
  - name: jenkins-ended-pods
    kinds: [pods]
    selector: jenkins/label
    when: >-
      object.?spec.?restartPolicy.orValue('') == 'Never'
      && object.?status.?phase.orValue('') in ['Succeeded', 'Failed']
    reason: the agent's pod has ended, and Jenkins did not remove it
    # Nothing on a pod shows that podRetention keeps it. This gives a day to examine one.
    minAge: 24h
    show: [metadata.annotations.buildUrl]
    references: jobs

  # Reported only, unless you set deleteAbandoned.
  - name: jenkins-abandoned-pods
    kinds: [pods]
    selector: jenkins/label
    when: >-
      object.?spec.?restartPolicy.orValue('') == 'Never'
      && !(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])
    # Do not use kubernetes.jenkins.io/last-refresh: by default it is never renewed, also on live agents.
    abandoned: >-
      object.?status.?containerStatuses.orValue([]).exists(container,
      container.name == 'jnlp' && container.?state.?terminated.hasValue())
    reason: the agent container jnlp has ended and cannot restart
    minAge: 24h
    show: [metadata.annotations.buildUrl]
    references: jobs
