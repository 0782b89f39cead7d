{{- if ne (toString (.Values.tests).enabled) "false" -}}
{{- /* No sinks, since a test is not a run, and no limit on deletes, since reaching one would fail it. */ -}}
{{- /* Under dryRun the account has no write permissions by design. */ -}}
{{- $args := list "--strict" (.Values.dryRun | ternary "--read-only" "--dry-run") -}}
{{- /* The pod stays after the test, for its log. */ -}}
{{- $hook := dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation" -}}

apiVersion: v1
kind: Pod
metadata:
  name: {{ printf "%s-test" (include "sweeper.fullname" .) | quote }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "sweeper.podLabels" . | nindent 4 }}
  annotations: {{- merge $hook (.Values.podAnnotations | default dict) | toYaml | nindent 4 }}
spec:
  {{- include "sweeper.podSpec" (dict "root" . "args" $args "env" list) | nindent 2 }}
{{- end }}
