{{- if (.Values.dashboard).enabled -}}
{{- $name := printf "%s-dashboard" (include "sweeper.fullname" .) -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ quote $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "sweeper.labels" . | nindent 4 }}
    # Grafana's sidecar loads the ConfigMaps that have this label.
    grafana_dashboard: '1'
data:
  sweeper.json: | {{- .Files.Get "generated/dashboard.json" | trim | nindent 4 }}
{{- end }}
