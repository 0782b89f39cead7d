{{- if .Values.serviceAccount.create -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "sweeper.serviceAccountName" . | quote }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "sweeper.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
# Only a pod that asks for the token gets it.
automountServiceAccountToken: false
{{- end }}
