# Deletes ended Argo Workflows that have no TTL, and their pods
# Category: Pipelines and data
version: 1
rules:
  - name: argo-workflows
    kinds: [Workflow.argoproj.io]
    selector: workflows.argoproj.io/completed=true
    # In this order: it ended over 7 days ago, it has no TTL, it does not wait for the archive,
    # Kubeflow has stored it, the delete removes no artifacts from their bucket, no other tool owns it,
    # and no template makes it the owner of an object, which could be of a kind that is not read.
    # A CronWorkflow's own Workflows pass this condition, and stay as owner-alive.
    when: >-
      object.?status.?finishedAt.orValue(null) != null
      && now - timestamp(object.status.finishedAt) > duration('168h')
      && object.?spec.?ttlStrategy.orValue(null) == null
      && object.?status.?storedWorkflowTemplateSpec.?ttlStrategy.orValue(null) == null
      && object.metadata.?labels[?'workflows.argoproj.io/workflow-archiving-status'].orValue('') != 'Pending'
      && (!object.metadata.?labels[?'pipeline/runid'].hasValue()
      || object.metadata.?labels[?'pipeline/persistedFinalState'].orValue('') == 'true')
      && !('workflows.argoproj.io/artifact-gc' in object.metadata.?finalizers.orValue([]))
      && object.metadata.?ownerReferences.orValue([]).all(owner, owner.kind == 'CronWorkflow')
      && [object.?spec.?templates.orValue([]),
      object.?status.?storedWorkflowTemplateSpec.?templates.orValue([]),
      object.?status.?storedTemplates.orValue({}).map(name, object.status.storedTemplates[name]),
      [object.?spec.?templateDefaults.orValue({}),
      object.?status.?storedWorkflowTemplateSpec.?templateDefaults.orValue({})]]
      .all(templates, templates == null || templates.all(template,
      !template.?resource.?setOwnerReference.orValue(false)
      && (template.?steps.orValue([]) + [template.?dag.?tasks.orValue([])]).all(steps,
      steps == null || steps.all(step,
      !step.?inline.?resource.?setOwnerReference.orValue(false)))))
    reason: the Workflow ended more than 7 days ago, and has no TTL
    minAge: 7d
    show: [status.phase]
    references: jobs

  - name: argo-workflows-pods
    kinds: [pods]
    # The label turns true when the controller has recorded the result. A delete before that fails the step.
    selector: workflows.argoproj.io/workflow,workflows.argoproj.io/completed=true
    when: >-
      object.?status.?phase.orValue('') in ['Succeeded', 'Failed']
      && owners.exists(owner, owner.kind == 'Workflow'
      && owner.metadata.?labels[?'workflows.argoproj.io/completed'].orValue('') == 'true')
    reason: the pod's result is recorded, and its Workflow has ended
    minAge: 24h
    # A CronWorkflow owns no pod. It is here so that the Role lets the rule above look it up.
    allowOwners: [Workflow.argoproj.io, CronWorkflow.argoproj.io]
    references: jobs
