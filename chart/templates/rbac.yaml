{{- if .Values.rbac.create }}
{{- $name := include "sweeper.roleName" . }}
{{- $rules := include "sweeper.sweepRules" . | fromJsonArray }}
{{- $searchRules := include "sweeper.searchRules" . | fromJsonArray }}
{{- $everything := dict "apiGroups" (list "*") "resources" (list "*") "verbs" (list "list") }}
{{- $place := include "sweeper.searchPlace" . }}
{{- if eq $place "namespaces" }}{{ $rules = append $rules $everything }}{{ end }}
{{- if eq $place "cluster" }}{{ $searchRules = list $everything }}{{ end }}
{{- $roles := list }}
{{- if include "sweeper.isClusterWide" . }}
  {{- $roles = append $roles (dict "name" $name "rules" $rules) }}
{{- else }}
  {{- range include "sweeper.namespaces" . | fromJsonArray }}
    {{- $ownNamespace := dict "apiGroups" (list "") "resources" (list "namespaces") "resourceNames" (list .) "verbs" (list "get") }}
    {{- $roles = append $roles (dict "name" $name "namespace" . "rules" (append $rules $ownNamespace)) }}
  {{- end }}
{{- end }}
{{- with $searchRules }}
  {{- $roles = append $roles (dict "name" (print $name ":search") "rules" .) }}
{{- end }}

{{- range $roles }}
{{- $kind := hasKey . "namespace" | ternary "Role" "ClusterRole" }}
{{- $metadata := set (omit . "rules") "labels" (include "sweeper.labels" $ | fromYaml) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules: {{- toYaml .rules | nindent 2 }}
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
