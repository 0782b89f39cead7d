apiVersion: v1
kind: ConfigMap
metadata: {{- include "sweeper.metadata" . | nindent 2 }}
data:
  rules.yaml: | {{- include "sweeper.rulesFile" (list . .Values.rules) | nindent 4 }}
  {{- if .Values.dryRun }}
  {{- $reporting := list }}
  {{- range .Values.rules }}{{ $reporting = append $reporting (set (deepCopy .) "action" "report") }}{{ end }}
  # For `helm test`, which would otherwise fail on the write permissions that dryRun withholds.
  report-only.yaml: | {{- include "sweeper.rulesFile" (list . $reporting) | nindent 4 }}
  {{- end }}
