# Deletes the Secrets of deleted cert-manager Certificates
# Category: Any cluster
version: 1
rules:
  - name: cert-manager
    kinds: [secrets]
    requires: [Certificate.cert-manager.io]
    selector: controller.cert-manager.io/fao=true
    # A copy in another namespace has the same labels and no Certificate. Only the field manager differs.
    when: >-
      object.metadata.?managedFields.orValue([])
      .exists(write, write.?manager.orValue('') == 'cert-manager-certificates-issuing')
    ownedBy:
      kind: Certificate.cert-manager.io
      name: metadata.annotations['cert-manager.io/certificate-name']
    reason: its Certificate is gone, and nothing names it
    # By default a certificate is valid for 90 days after cert-manager wrote it.
    minAge: 90d
    grace: 7d
    # Gateways and issuers are custom resources.
    references: complete
