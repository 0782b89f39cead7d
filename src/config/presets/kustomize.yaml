# Deletes old ConfigMaps and Secrets that kustomize generated
# Category: Any cluster
version: 1
rules:
  - name: kustomize
    kinds: [configmaps, secrets]
    # Only the hash identifies these objects. kustomize writes it with these 16 characters.
    pattern: '.+-[2456789bcdfghkmt]{10}'
    when: size(object.metadata.?ownerReferences.orValue([])) == 0
    reason: newer ones have the same base name, and nothing names this one
    minAge: 7d
    # A second guard only: after a return to old content, the current one is not the newest.
    keepLast: 3
    # A rollback needs what old revisions name, and the current one may be named only by a custom resource.
    references: complete
