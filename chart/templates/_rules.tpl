{{/* The configuration as the CLI reads it. A template can only return text, so lists come back as JSON. */}}

{{/* The named namespaces that are not excluded. */}}
{{- define "sweeper.namespaces" -}}
  {{- $namespaces := .Values.namespaces | default (list .Release.Namespace) | uniq -}}
  {{- range .Values.excludeNamespaces -}}
    {{- $namespaces = without $namespaces . -}}
  {{- end -}}
  {{- toJson $namespaces -}}
{{- end -}}

{{/*
Every rule, with its preset and the defaults filled in, and `at` for where it stands in the values.
Each of `kinds` and `allowOwners` becomes its resource (jobs.batch), or stays as spelled if the chart does not know it.
*/}}
{{- define "sweeper.rules" -}}
  {{- $facts := .Files.Get "generated/rules.json" | fromJson -}}
  {{- $known := (.Files.Get "generated/kinds.json" | fromJson).resourceBySpelling -}}
  {{- $rules := list -}}
  {{- range $index, $given := .Values.rules -}}
    {{- range $base := get $facts.presets ($given.preset | default "") | default (list dict) -}}
      {{- $rule := dict "at" (printf "rules[%d]" $index) "allowOwners" list -}}
      {{- range $layer := list $facts.defaults $base $given -}}
        {{- range $key, $value := $layer -}}
          {{- $_ := set $rule $key $value -}}
        {{- end -}}
      {{- end -}}
      {{- range $key := list "kinds" "allowOwners" -}}
        {{- $resources := list -}}
        {{- range get $rule $key | toStrings -}}
          {{- $resources = append $resources (get $known (lower . | trimSuffix ".") | default .) -}}
        {{- end -}}
        {{- $_ := set $rule $key $resources -}}
      {{- end -}}
      {{- $rules = append $rules $rule -}}
    {{- end -}}
  {{- end -}}
  {{- toJson $rules -}}
{{- end -}}

{{/* (list $ "1h30m") in whole milliseconds, so that 0.1h equals 6m. */}}
{{- define "sweeper.milliseconds" -}}
  {{- $units := ((first .).Files.Get "generated/durations.json" | fromJson).secondsByUnit -}}
  {{- $total := 0.0 -}}
  {{- range regexFindAll "[0-9.]+ *[a-z]+" (last . | toString | lower) -1 -}}
    {{- $total = addf $total (mulf (regexFind "[0-9.]+" .) (get $units (regexFind "[a-z]+" .)) 1000) -}}
  {{- end -}}
  {{- round $total 0 | printf "%.0f" -}}
{{- end -}}

{{/* (list $ rules) as a rules file. */}}
{{- define "sweeper.rulesFile" -}}
  {{- $root := first . -}}
  {{- $file := dict "version" 1 "rules" (last .) -}}
  {{- if $root.Values.allNamespaces -}}
    {{- $_ := set $file "allNamespaces" true -}}
    {{- $_ := set $file "excludeNamespaces" ($root.Values.excludeNamespaces | default list) -}}
  {{- else -}}
    {{- $_ := set $file "namespaces" (include "sweeper.namespaces" $root | fromJsonArray) -}}
  {{- end -}}
  {{- toYaml $file -}}
{{- end -}}
