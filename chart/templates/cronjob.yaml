{{- $args := list -}}
{{- /* 0 is a limit too. Helm reads numbers as floats, and would print a million as 1e+06. */ -}}
{{- range $flag, $limit := dict "--max-deletes" .Values.maxDeletes "--abort-above" .Values.abortAbove -}}
  {{- if not (kindIs "invalid" $limit) }}{{ $args = append $args (printf "%s=%d" $flag (int64 $limit)) }}{{ end -}}
{{- end -}}
{{- /* Kubernetes would expand $(NAME) in an argument. */ -}}
{{- with .Values.clusterName }}{{ $args = append $args (print "--cluster-name=" (replace "$" "$$" .)) }}{{ end -}}
{{- with .Values.pushgateway.url -}}
  {{- $group := printf "job/sweeper/cronjob_namespace/%s/cronjob/%s" $.Release.Namespace (include "sweeper.fullname" $) -}}
  {{- $args = append $args (printf "--pushgateway=%s/metrics/%s" (regexReplaceAll "(/metrics)?/*$" . "") $group) -}}
{{- end -}}

{{- $env := list -}}
{{- with .Values.webhook.secretName -}}
  {{- $source := dict "secretKeyRef" (dict "name" . "key" $.Values.webhook.secretKey) -}}
  {{- $env = list (dict "name" "SWEEPER_WEBHOOK" "valueFrom" $source) -}}
{{- end -}}

apiVersion: batch/v1
kind: CronJob
metadata: {{- include "sweeper.metadata" . | nindent 2 }}
spec:
  schedule: {{ quote .Values.schedule }}
  {{- with .Values.timeZone }}
  timeZone: {{ quote . }}
  {{- end }}
  {{- /* Never `false`, which would undo a `kubectl patch` at the next upgrade or sync. */}}
  {{- if or .Values.suspend (include "sweeper.isSuspendedByKubectl" .) }}
  suspend: true
  {{- end }}
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: {{ int64 .Values.successfulJobsHistoryLimit }}
  failedJobsHistoryLimit: {{ int64 .Values.failedJobsHistoryLimit }}
  jobTemplate:
    metadata:
      labels: {{- include "sweeper.labels" . | nindent 8 }}
    spec:
      # A failure stays visible as a failed Job, and the next run is the retry.
      backoffLimit: 0
      # This deadline deletes the pod, and its log. The pod's own comes first, and keeps both.
      activeDeadlineSeconds: {{ add .Values.activeDeadlineSeconds 600 }}
      template:
        metadata:
          labels: {{- include "sweeper.podLabels" . | nindent 12 }}
          {{- with .Values.podAnnotations }}
          annotations: {{- toYaml . | nindent 12 }}
          {{- end }}
        spec: {{- include "sweeper.podSpec" (dict "root" . "args" $args "env" $env) | nindent 10 }}
