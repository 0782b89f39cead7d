{{/* A CronJob's name has at most 52 characters. The hash keeps two long names apart. */}}
{{- define "sweeper.fullname" -}}
  {{- $chart := lower .Chart.Name -}}
  {{- $name := contains $chart .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $chart) -}}
  {{- if gt (len $name) 52 -}}
    {{- $name = printf "%s-%s" (trunc 43 $name | trimAll "-.") (sha256sum $name | trunc 8) -}}
  {{- end -}}
  {{- .Values.fullnameOverride | default $name -}}
{{- end -}}

{{/* Roles go outside the release's namespace, where another release may have the same name. */}}
{{- define "sweeper.roleName" -}}
  sweeper:{{ .Release.Namespace }}:{{ include "sweeper.fullname" . }}
{{- end -}}

{{- define "sweeper.serviceAccountName" -}}
  {{- .Values.serviceAccount.name | default (include "sweeper.fullname" .) -}}
{{- end -}}

{{- define "sweeper.image" -}}
  {{- with .Values.image -}}
    {{- if .digest -}}
      {{ .repository }}@{{ .digest }}
    {{- else -}}
      {{ .repository }}:{{ .tag | default $.Chart.AppVersion }}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- define "sweeper.labels" -}}
app.kubernetes.io/name: sweeper
app.kubernetes.io/instance: {{ quote .Release.Name }}
app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
app.kubernetes.io/managed-by: {{ quote .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | trunc 63 | trimAll "-_." | quote }}
{{- end -}}

{{- define "sweeper.metadata" -}}
name: {{ include "sweeper.fullname" . | quote }}
namespace: {{ quote .Release.Namespace }}
labels: {{- include "sweeper.labels" . | nindent 2 }}
{{- end -}}
