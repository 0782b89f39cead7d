{{- if .Values.rbac.create }}
{{- $kind := .Values.allNamespaces | ternary "ClusterRole" "Role" }}
{{- $namespaces := .Values.allNamespaces | ternary (list "") (include "sweeper.namespaces" . | fromJsonArray) }}
{{- $rules := include "sweeper.policyRules" . | fromJsonArray }}
{{- range $namespace := $namespaces }}
{{- $metadata := dict "name" (include "sweeper.roleName" $) "labels" (include "sweeper.labels" $ | fromYaml) }}
{{- with $namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules: {{- toYaml $rules | nindent 2 }}
  {{- with $namespace }}
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [{{ quote . }}]
    verbs: [get]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ quote $metadata.name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "sweeper.serviceAccountName" $ | quote }}
    namespace: {{ quote $.Release.Namespace }}
{{- end }}
{{- end }}
