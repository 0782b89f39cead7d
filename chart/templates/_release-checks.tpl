{{/* Values that contradict each other, or would install a release that cannot work. One problem a line. */}}
{{- define "sweeper.releaseProblems" -}}
  {{- range $key, $value := pick .Values "allNamespaces" "namespaceSelector" -}}
    {{- if and $value $.Values.namespaces }}
      {{ $key }}: contradicts namespaces: keep one of the two. If your file has only one, the other comes from the installed release (--reuse-values), another file or --set. Unset it with --set {{ $key }}={{ if eq $key "allNamespaces" }}false{{ end }}, or with --set-json 'namespaces=[]'
    {{- end }}
  {{- end }}
  {{- if not (or (include "sweeper.isClusterWide" .) (include "sweeper.namespaces" . | fromJsonArray)) }}
    excludeNamespaces: every namespace to sweep is excluded: name another, or drop the exclusion
  {{- end }}
  {{- if not (or .Values.serviceAccount.create .Values.serviceAccount.name) }}
    serviceAccount.name: is needed when serviceAccount.create is false: name an account that only sweeper uses
  {{- end }}
  {{- if regexMatch ":[^/]*$" .Values.image.repository }}
    image.repository: ends in a tag: move that to image.tag
  {{- end }}
  {{- if regexMatch "/metrics/job(@base64)?/" (.Values.pushgateway.url | default "") }}
    pushgateway.url: names a group: leave out /metrics/job/…, since the chart gives each release its own
  {{- end }}
  {{- if and .Values.prometheusRule.enabled (not .Values.pushgateway.url) }}
    prometheusRule.enabled: the alerts would have no metrics: set pushgateway.url
  {{- end }}
  {{- if eq (toString .Values.enabled) "false" }}
    enabled: only works as the condition of a parent chart's dependency: to stop sweeping, set suspend
  {{- end }}
  {{ include "sweeper.durationProblems" (list . "prometheusRule.successWithin" .Values.prometheusRule.successWithin) }}
  {{ include "sweeper.backupProblems" . }}
  {{ include "sweeper.extraProblems" . }}
  {{ if .Values.rbac.create }}{{ include "sweeper.grantProblems" . }}{{ end }}
{{- end -}}

{{/* No message repeats the key, which may be a private key. */}}
{{- define "sweeper.backupProblems" -}}
  {{- $backup := .Values.backup | default dict -}}
  {{- $key := $backup.key | default "" | trim -}}
  {{- $fix := "give the age1… line that `age-keygen -y FILE` prints" -}}
  {{- if contains "AGE-SECRET-KEY-" (upper $key) }}
    backup.key: is a private key, which must stay secret: {{ $fix }}
  {{- else if and $key (not (regexMatch "^age1[a-z0-9]{58}$" $key)) }}
    backup.key: is not an age public key: {{ $fix }}
  {{- else if and $backup.existingClaim (not $key) }}
    backup.key: is needed with backup.existingClaim, since every backup is encrypted: {{ $fix }}
  {{- end }}
  {{- if and $key (not $backup.existingClaim) }}
    backup.existingClaim: is needed with backup.key: name a PersistentVolumeClaim in the namespace {{ .Release.Namespace }}
  {{- end }}
  {{- with $backup.keep }}
    {{ include "sweeper.durationProblems" (list $ "backup.keep" .) }}
  {{- end }}
{{- end -}}

{{/* Only a flag's name is repeated, since its value may be a credential. */}}
{{- define "sweeper.extraProblems" -}}
  {{- $valueOf := .Files.Get "generated/flags.json" | fromJson -}}
  {{- range .Values.extraArgs -}}
    {{- $flag := regexReplaceAll "^-v+" . "-" | regexFind "^(--[^= ]+|-.)" -}}
    {{- with get $valueOf $flag }}
      extraArgs: {{ $flag }} is set by the chart: use the value {{ . }}
    {{- end }}
  {{- end }}
  {{- range $variable := .Values.extraEnv -}}
    {{- with get $valueOf $variable.name }}
      extraEnv: {{ $variable.name }} is set by the chart: use the value {{ . }}
    {{- end }}
  {{- end }}
{{- end -}}

{{/*
Only a cluster can resolve a kind that the chart does not know, so this looks for an extra rule that fits its spelling.
An owner is named by its Kind, whose plural may be anything, so for `get` the API group has to do.
*/}}
{{- define "sweeper.grantProblems" -}}
  {{- $known := include "sweeper.knownResources" . | fromJsonArray -}}
  {{- range $spelling, $missing := include "sweeper.needs" (list . (include "sweeper.rules" . | fromJsonArray)) | fromJson -}}
    {{- $parts := lower $spelling | trimSuffix "." | splitList "." -}}
    {{- $group := regexReplaceAll `^v\d\w*(\.|$)` (rest $parts | join ".") "" -}}
    {{- range $rule := $.Values.rbac.extraRules -}}
      {{- $fitsGroup := or (not $group) (contains (printf " %s" $group) (printf " %s" (join " " $rule.apiGroups))) -}}
      {{- $fitsName := include "sweeper.fitsName" (list $spelling $rule.resources) -}}
      {{- range $rule.verbs -}}
        {{- if and $fitsGroup (or $fitsName (eq . "get")) }}{{ $missing = without $missing . }}{{ end -}}
      {{- end -}}
    {{- end -}}
    {{- if and $missing (not (has $spelling $known)) }}
      rbac.extraRules: the chart does not know the kind {{ $spelling }}: add a rule that grants {{ join ", " $missing }} on it
      {{- if without $missing "get" }}, and write it as plural.group in `kinds`{{ end }}
    {{- end }}
  {{- end }}
{{- end -}}
