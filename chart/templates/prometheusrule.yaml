{{- if .Values.prometheusRule.enabled -}}
{{- $name := include "sweeper.fullname" . -}}
{{- $title := printf "%s/%s" .Release.Namespace $name -}}
{{- $within := .Values.prometheusRule.successWithin -}}
{{- $seconds := divf (include "sweeper.milliseconds" (list . $within)) 1000 | ceil | int64 -}}
{{- $labels := merge (dict) (.Values.prometheusRule.alertLabels | default dict) (dict "namespace" .Release.Namespace "cronjob" $name) -}}
{{- /* Not by `job` or `namespace`, which a scrape without honor_labels renames. */ -}}
{{- $own := printf "{cronjob_namespace=%q,cronjob=%q}" .Release.Namespace $name -}}
{{- $success := print "sweeper_last_success_timestamp_seconds" $own -}}
{{- /* A dry run never counts as a success, so there a run that did not fail has to do. */ -}}
{{- if .Values.dryRun -}}
  {{- $success = printf "sweeper_last_run_timestamp_seconds%s and sweeper_last_run_failed%s == 0" $own $own -}}
{{- end -}}

apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ quote $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- merge (dict) (.Values.prometheusRule.labels | default dict) (include "sweeper.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  groups:
    - name: {{ quote $title }}
      rules:
        - alert: SweeperNoRecentSuccess
          expr: time() - max({{ $success }}) > {{ $seconds }}
          labels: {{- toYaml $labels | nindent 12 }}
          annotations:
            summary: The CronJob {{ $title }} has not succeeded for {{ trim $within }}.
            description: Leftovers may be piling up. The log of its last Job ends with the error.
        - alert: SweeperNoSuccessOnRecord
          expr: absent({{ $success }})
          for: {{ $seconds }}s
          labels: {{- toYaml $labels | nindent 12 }}
          annotations:
            summary: The CronJob {{ $title }} has reported no success for {{ trim $within }}.
            description: Its pods do not start, its runs fail, or its metrics do not reach Prometheus.
        - alert: SweeperObjectsStuckTerminating
          expr: max(sweeper_stuck_terminating_objects{{ $own }}) > 0
          for: 15m
          labels: {{- toYaml $labels | nindent 12 }}
          annotations:
            summary: The CronJob {{ $title }} sees {{ "{{ $value }}" }} object(s) stuck terminating.
            description: The log of its last Job names the finalizer or the pod that holds each.
{{- end }}
