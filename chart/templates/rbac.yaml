{{- if .Values.rbac.create }}
{{- $name := include "sweeper.roleName" . }}
{{- $searchRules := include "sweeper.searchRules" . | fromJsonArray }}
{{- $everything := dict "apiGroups" (list "*") "resources" (list "*") "verbs" (list "list") }}
{{- $search := include "sweeper.searchPlace" . }}
{{- if eq $search "cluster" }}{{ $searchRules = list $everything }}{{ end }}
{{- $roles := list }}
{{- range $place := include "sweeper.places" . | fromJsonArray }}
  {{- $rules := include "sweeper.sweepRules" (list $ $place) | fromJsonArray }}
  {{- if eq $search "namespaces" }}{{ $rules = append $rules $everything }}{{ end }}
  {{- with $place.namespace }}
    {{- $rules = append $rules (dict "apiGroups" (list "") "resources" (list "namespaces") "resourceNames" (list .) "verbs" (list "get")) }}
  {{- end }}
  {{- $roles = append $roles (merge (dict "name" $name "rules" $rules) (pick $place "namespace")) }}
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
