{{/* What the CronJob's pod and the test's pod share, so that the test proves something about the real run. */}}

{{- define "sweeper.podLabels" -}}
  {{- merge (include "sweeper.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml -}}
{{- end -}}

{{/*
With a backup, fsGroup lets the pod's user write to the claim. A platform that assigns the user also assigns
fsGroup, and refuses any other. OnRootMismatch keeps the kubelet from changing the mode of every backup at each run.
*/}}
{{- define "sweeper.podSecurityContext" -}}
  {{- $context := .Values.podSecurityContext | default dict | deepCopy -}}
  {{- if (.Values.backup).existingClaim -}}
    {{- $user := (.Values.securityContext).runAsUser | default $context.runAsUser -}}
    {{- if and $user (not (hasKey $context "fsGroup")) }}{{ $_ := set $context "fsGroup" $user }}{{ end -}}
    {{- $_ := set $context "fsGroupChangePolicy" ($context.fsGroupChangePolicy | default "OnRootMismatch") -}}
  {{- end -}}
  {{- toYaml $context -}}
{{- end -}}

{{/* (dict "root" $ "args" list "env" list) */}}
{{- define "sweeper.podSpec" -}}
{{- $values := .root.Values -}}
{{- /* The spare minute is for the pod to start, and for the last writes, the sinks and the report. */ -}}
{{- $timeout := printf "--timeout=%ds" (sub $values.activeDeadlineSeconds 60) -}}
{{- $args := list "run" "--config=/etc/sweeper/rules.yaml" $timeout -}}
{{- if $values.dryRun -}}
  {{- $args = append $args "--dry-run" -}}
{{- else if $values.events -}}
  {{- $args = append $args "--events" -}}
{{- end -}}
{{- $backup := $values.backup | default dict -}}
{{- if $backup.existingClaim -}}
  {{- $args = concat $args (list "--backup=/backups" (print "--backup-key=" ($backup.key | default "" | trim))) -}}
  {{- with $backup.keep }}{{ $args = append $args (print "--backup-keep=" .) }}{{ end -}}
{{- end -}}
activeDeadlineSeconds: {{ int64 $values.activeDeadlineSeconds }}
restartPolicy: Never
serviceAccountName: {{ include "sweeper.serviceAccountName" .root | quote }}
automountServiceAccountToken: true
enableServiceLinks: false
{{- range $key, $value := pick $values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- if $value }}
{{ dict $key $value | toYaml }}
{{- end }}
{{- end }}
{{- with include "sweeper.podSecurityContext" .root | fromYaml }}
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
      {{- if $backup.existingClaim }}
      - name: backups
        mountPath: /backups
      {{- end }}
volumes:
  - name: rules
    configMap:
      name: {{ include "sweeper.fullname" .root | quote }}
  {{- with $backup.existingClaim }}
  - name: backups
    persistentVolumeClaim:
      claimName: {{ quote . }}
  {{- end }}
{{- end -}}
