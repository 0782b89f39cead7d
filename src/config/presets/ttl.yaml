# Deletes unused objects that have the label sweeper/ttl
# Category: Any cluster
version: 1
# The label's value, such as 7d, is the idle time needed. minAge is only its lower limit.
# Each condition tests for the label too, since a rules file can replace the selector.
rules:
  # The conditions leave unfinished Jobs, active pods and the pods of other controllers to later rules.
  - name: ttl-jobs
    kinds: [jobs]
    selector: sweeper/ttl
    when: >-
      object.metadata.?labels[?'sweeper/ttl'].hasValue()
      && object.?status.?conditions.orValue([]).exists(condition,
      condition.type in ['Complete', 'Failed'] && condition.status == 'True')
    reason: the Job has finished, and its sweeper/ttl has passed
    minAge: 5m
    references: all

  - name: ttl-pods
    kinds: [pods]
    selector: sweeper/ttl
    when: >-
      object.metadata.?labels[?'sweeper/ttl'].hasValue()
      && object.?status.?phase.orValue('') in ['Succeeded', 'Failed']
      && object.metadata.?ownerReferences.orValue([]).all(owner, owner.kind == 'Job')
    reason: the pod has ended, and its sweeper/ttl has passed
    minAge: 5m
    references: all

  # A bound claim also needs deleteBoundClaims.
  - name: ttl-data
    kinds: [secrets, configmaps, persistentvolumeclaims]
    selector: sweeper/ttl
    when: object.metadata.?labels[?'sweeper/ttl'].hasValue()
    reason: nothing uses it, and its sweeper/ttl has passed
    minAge: 5m
    references: all
