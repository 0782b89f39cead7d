{{/* What the CronJob's pod and the test's pod share, so that the test proves something about the real run. */}}

{{- define "sweeper.podLabels" -}}
  {{- merge (include "sweeper.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml -}}
{{- end -}}

{{/* (dict "root" $ "rulesFile" name "args" list "env" list) */}}
{{- define "sweeper.podSpec" -}}
{{- $values := .root.Values -}}
{{- /* The spare minute is for the pod to start, and for the last writes, the sinks and the report. */ -}}
{{- $timeout := printf "--timeout=%ds" (sub $values.activeDeadlineSeconds 60) -}}
{{- $args := list "run" (printf "--config=/etc/sweeper/%s" .rulesFile) $timeout -}}
restartPolicy: Never
serviceAccountName: {{ include "sweeper.serviceAccountName" .root | quote }}
automountServiceAccountToken: true
enableServiceLinks: false
{{- range $key, $value := pick $values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- if $value }}
{{ dict $key $value | toYaml }}
{{- end }}
{{- end }}
{{- with $values.podSecurityContext }}
securityContext: {{- toYaml . | nindent 2 }}
{{- end }}
containers:
  - name: sweeper
    image: {{ include "sweeper.image" .root | quote }}
    imagePullPolicy: {{ $values.image.pullPolicy }}
    args: {{- concat $args .args ($values.extraArgs | default list) | toYaml | nindent 6 }}
    {{- with concat .env ($values.extraEnv | default list) }}
    env: {{- toYaml . | nindent 6 }}
    {{- end }}
    terminationMessagePolicy: FallbackToLogsOnError
    {{- with $values.resources }}
    resources: {{- toYaml . | nindent 6 }}
    {{- end }}
    {{- with $values.securityContext }}
    securityContext: {{- toYaml . | nindent 6 }}
    {{- end }}
    volumeMounts:
      - name: rules
        mountPath: /etc/sweeper
        readOnly: true
volumes:
  - name: rules
    configMap:
      name: {{ include "sweeper.fullname" .root | quote }}
{{- end -}}
