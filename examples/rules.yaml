# yaml-language-server: $schema=../docs/rules.schema.json
version: 1
namespaces: [ci]

rules:
  # A preset, for executors that give a job two hours.
  - preset: sourcegraph
    deadline: 2h
    maxRuntime: 2h
    minAge: 3h

  # What preview environments leave behind. Anything that a workload still names is kept.
  - name: previews
    prefix: preview-
    kinds: [jobs, secrets, pvc, configmaps]
    minAge: 12h

  # A custom resource. Nothing else says that it is dead, so it needs a `when`.
  - name: failed-widgets
    kinds: [widgets.example.com]
    selector: team=build
    when: object.?status.?phase.orValue('') == 'Failed'
    show: [status.message]
