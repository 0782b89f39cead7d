{{/*
What `sweeper validate` would refuse in the rules, one problem a line. It is caught here because a
CronJob would only fail at its next run, long after `helm upgrade` said that all was well.
*/}}
{{- define "sweeper.ruleProblems" -}}
  {{- range $rule := include "sweeper.rules" . | fromJsonArray }}
    {{ include "sweeper.selectionProblems" $rule }}
    {{ include "sweeper.ageProblems" (list $ $rule) }}
    {{ include "sweeper.kindProblems" (list $ $rule) }}
  {{- end }}
{{- end -}}

{{- define "sweeper.selectionProblems" -}}
  {{- $selects := hasKey . "prefix" -}}
  {{- range regexReplaceAll `\([^)]*\)` (.selector | default "") "" | splitList "," -}}
    {{- if not (regexMatch `^\s*$|!|\snotin\s*$` .) }}{{ $selects = true }}{{ end -}}
  {{- end -}}
  {{- if and (not $selects) .selector }}
    {{ .at }}.selector: only says what to leave out: add a prefix, or a label that objects must have
  {{- else if not $selects }}
    {{ .at }}: selects nothing: give a prefix, a selector or a preset
  {{- end }}
{{- end -}}

{{- define "sweeper.ageProblems" -}}
  {{- $root := first . -}}
  {{- $rule := last . -}}
  {{- range $key, $duration := pick $rule "minAge" "deadline" "maxRuntime" "neverStarted" }}
    {{ include "sweeper.durationProblems" (list $root (printf "%s.%s" $rule.at $key) $duration) }}
  {{- end }}
  {{- $minAge := include "sweeper.milliseconds" (list $root $rule.minAge) | float64 -}}
  {{- range $key, $limit := pick $rule "deadline" "maxRuntime" -}}
    {{- if le $minAge (include "sweeper.milliseconds" (list $root $limit) | float64) }}
      {{ $rule.at }}.minAge: {{ $rule.minAge }} must be greater than {{ $key }} ({{ $limit }})
      {{- with $rule.preset }} of the preset {{ . }}{{ end }}, or running work looks dead: raise it
    {{- end }}
  {{- end }}
{{- end -}}

{{/* (list $ key duration) */}}
{{- define "sweeper.durationProblems" -}}
  {{- $days := ((first .).Files.Get "generated/durations.json" | fromJson).longestDays | int -}}
  {{- $length := include "sweeper.milliseconds" (list (first .) (last .)) | float64 -}}
  {{- if eq $length 0.0 }}
    {{ index . 1 }}: {{ toJson (last .) }} is no time at all: write a positive duration with a unit
  {{- else if gt $length (mulf $days 86400000) }}
    {{ index . 1 }}: {{ toJson (last .) }} is too long: stay within {{ $days }}d
  {{- end }}
{{- end -}}

{{- define "sweeper.kindProblems" -}}
  {{- $selfEvident := ((first .).Files.Get "generated/kinds.json" | fromJson).selfEvident -}}
  {{- $rule := last . -}}
  {{- range $rule.kinds -}}
    {{- if not (or $rule.when (has . $selfEvident)) }}
      {{ $rule.at }}.kinds: nothing says when {{ . }} are dead: give the rule a `when`
    {{- end }}
  {{- end }}
{{- end -}}
