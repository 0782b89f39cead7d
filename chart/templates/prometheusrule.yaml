{{- if .Values.prometheusRule.enabled -}}
{{- $name := include "sweeper.fullname" . -}}
{{- $title := printf "%s/%s" .Release.Namespace $name -}}
{{- $within := .Values.prometheusRule.successWithin -}}
{{- $seconds := divf (include "sweeper.milliseconds" (list . $within)) 1000 | ceil | int64 -}}
{{- $labels := merge (dict) (.Values.prometheusRule.alertLabels | default dict) (dict "namespace" .Release.Namespace "cronjob" $name) -}}
{{- /* Not by `job` or `namespace`, which a scrape without honor_labels renames. */ -}}
{{- $matchers := printf "cronjob_namespace=%q,cronjob=%q" .Release.Namespace $name -}}
{{- with .Values.clusterName }}{{ $matchers = printf "%s,cluster=%q" $matchers . }}{{ end -}}
{{- $own := printf "{%s}" $matchers -}}
{{- $found := printf `sum by (cluster, object_namespace, object_rule, action) (sweeper_namespace_objects{%s,action=~"mark|report"}) > 0` $matchers -}}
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
          expr: {{ printf "time() - max by (cluster) (%s) > %d" $success $seconds | toJson }}
          labels: {{- toYaml $labels | nindent 12 }}
          annotations:
            summary: The CronJob {{ $title }} has not succeeded for {{ trim $within }}.
            description: Leftovers may be piling up. The log of its last Job ends with the error.
        - alert: SweeperNoSuccessOnRecord
          expr: {{ printf "absent(%s)" $success | toJson }}
          for: {{ $seconds }}s
          labels: {{- toYaml $labels | nindent 12 }}
          annotations:
            summary: The CronJob {{ $title }} has reported no success for {{ trim $within }}.
            description: Its pods do not start, its runs fail, or its metrics do not reach Prometheus.
        - alert: SweeperObjectsStuckTerminating
          expr: {{ printf "max by (cluster) (sweeper_stuck_terminating_objects%s) > 0" $own | toJson }}
          for: 15m
          labels: {{- toYaml $labels | nindent 12 }}
          annotations:
            summary: The CronJob {{ $title }} sees {{ "{{ $value }}" }} object(s) stuck terminating.
            description: The log of its last Job names the finalizer or the pod that holds each.
        - alert: SweeperObjectsLookUnused
          {{- /* Alertmanager routes by `namespace`, so this one goes to the team whose objects they are. */}}
          expr: {{ printf `label_replace(%s, "namespace", "$1", "object_namespace", "(.+)")` $found | toJson }}
          labels: {{- omit $labels "namespace" | toYaml | nindent 12 }}
          annotations:
            summary: {{ quote `{{ $value }} object(s) in the namespace {{ $labels.object_namespace }} look unused to the sweeper rule {{ $labels.object_rule }}.` }}
            description: {{ quote `{{ if eq $labels.action "mark" }}They are deleted when their grace period ends. To keep one, annotate it with sweeper/keep=true, in Git if it is there.{{ else }}This rule only reports them.{{ end }} To list them: sweeper scan -n {{ $labels.object_namespace }}` }}
{{- end }}
