{{/* The configuration as the CLI reads it. A template can only return text, so lists come back as JSON. */}}

{{/* "true" if the release sweeps namespaces that it does not name, and otherwise empty. */}}
{{- define "sweeper.isClusterWide" -}}
  {{- if or .Values.allNamespaces .Values.namespaceSelector }}true{{ end -}}
{{- end -}}

{{/* (list patterns name): "true" if the name fits one, in which * stands for any characters. `toStrings` makes a list of a single entry. */}}
{{- define "sweeper.fitsAny" -}}
  {{- if regexMatch (first . | toStrings | join "|" | replace "*" ".*" | printf "^(%s)$") (last .) }}true{{ end -}}
{{- end -}}

{{/* The named namespaces that are not excluded. */}}
{{- define "sweeper.namespaces" -}}
  {{- $namespaces := list -}}
  {{- range .Values.namespaces | default .Release.Namespace | toStrings | uniq -}}
    {{- if not (include "sweeper.fitsAny" (list $.Values.excludeNamespaces .)) }}{{ $namespaces = append $namespaces . }}{{ end -}}
  {{- end -}}
  {{- toJson $namespaces -}}
{{- end -}}

{{/* Takes a namespace: "true" if the cluster lacks it or is deleting it, so that it can have no Role. `helm template` sees no cluster. */}}
{{- define "sweeper.isGone" -}}
  {{- if lookup "v1" "Namespace" "" "default" -}}
    {{- if ne (lookup "v1" "Namespace" "" . | dig "status" "phase" "") "Active" }}true{{ end -}}
  {{- end -}}
{{- end -}}

{{/*
Where a run reads, and so needs a role: each place has its `rules`, and its `namespace` unless it is the whole cluster.
Also in a run over all namespaces, each namespace that a rule names is a place of its own.
*/}}
{{- define "sweeper.places" -}}
  {{- $rules := include "sweeper.rules" . | fromJsonArray -}}
  {{- $namespaces := include "sweeper.namespaces" . | fromJsonArray -}}
  {{- $places := list -}}
  {{- if include "sweeper.isClusterWide" . -}}
    {{- $excluded := concat (toStrings .Values.excludeNamespaces) (.Files.Get "generated/rules.json" | fromJson).systemNamespaces -}}
    {{- $everywhere := list -}}
    {{- $namespaces = list -}}
    {{- range $rule := $rules -}}
      {{- $own := $rule.namespaces | default "*" | toStrings -}}
      {{- if contains "*" (join "" $own) -}}
        {{- $everywhere = append $everywhere $rule -}}
      {{- else -}}
        {{- range $own -}}
          {{- $isLeftOut := or (include "sweeper.fitsAny" (list $excluded .)) (include "sweeper.isGone" .) -}}
          {{- if not $isLeftOut }}{{ $namespaces = append $namespaces . }}{{ end -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
    {{- $places = list (dict "rules" $everywhere) -}}
  {{- end -}}
  {{- range $namespace := uniq $namespaces -}}
    {{- $own := list -}}
    {{- range $rules -}}
      {{- if include "sweeper.fitsAny" (list (.namespaces | default "*") $namespace) }}{{ $own = append $own . }}{{ end -}}
    {{- end -}}
    {{- /* The search also covers a namespace in which no rule applies. */ -}}
    {{- if or $own (eq (include "sweeper.searchPlace" $) "namespaces") }}{{ $places = append $places (dict "namespace" $namespace "rules" $own) }}{{ end -}}
  {{- end -}}
  {{- toJson $places -}}
{{- end -}}

{{/* The rules that apply in any place. */}}
{{- define "sweeper.appliedRules" -}}
  {{- $rules := list -}}
  {{- range include "sweeper.places" . | fromJsonArray }}{{ $rules = concat $rules .rules }}{{ end -}}
  {{- toJson $rules -}}
{{- end -}}

{{/* (list $ kinds.json spelling) as its resource (jobs.batch), or as spelled if the chart does not know it. */}}
{{- define "sweeper.resource" -}}
  {{- $facts := index . 1 -}}
  {{- $spelling := last . | lower | trimSuffix "." -}}
  {{- $resource := get $facts.resourceBySpelling $spelling -}}
  {{- /* Only a cluster knows the versions of a custom kind. */ -}}
  {{- $unversioned := regexReplaceAll `^([^.]+)\.v\d\w*` $spelling "${1}" -}}
  {{- $custom := get $facts.resourceBySpelling $unversioned -}}
  {{- if has $custom $facts.custom -}}
    {{- $resource = $custom -}}
    {{- /* Without a group, `workflows` is another system's kind if an extra rule says so. */ -}}
    {{- $parts := splitList "." $custom -}}
    {{- range (first .).Values.rbac.extraRules -}}
      {{- $isOtherKind := and (has (first $parts) .resources) (not (has (rest $parts | join ".") .apiGroups)) -}}
      {{- if and $isOtherKind (not (contains "." $unversioned)) }}{{ $resource = "" }}{{ end -}}
    {{- end -}}
  {{- end -}}
  {{- $resource | default (last .) -}}
{{- end -}}

{{/*
Every rule, with its preset and the defaults filled in, and `at` for where it stands in the values.
`ownerKinds` has the kinds of `allowOwners` and `ownedBy`. Each of them and of `kinds` becomes its resource.
*/}}
{{- define "sweeper.rules" -}}
  {{- $facts := .Files.Get "generated/rules.json" | fromJson -}}
  {{- $kinds := .Files.Get "generated/kinds.json" | fromJson -}}
  {{- $rules := list -}}
  {{- range $index, $given := .Values.rules -}}
    {{- range $base := get $facts.presets ($given.preset | default "") | default (list dict) -}}
      {{- $rule := dict "at" (printf "rules[%d]" $index) "allowOwners" list -}}
      {{- range $layer := list $facts.defaults $base $given -}}
        {{- range $key, $value := $layer -}}
          {{- $_ := set $rule $key $value -}}
        {{- end -}}
      {{- end -}}
      {{- $_ := set $rule "ownerKinds" (concat (toStrings $rule.allowOwners) (list ($rule.ownedBy).kind | compact)) -}}
      {{- range $key := list "kinds" "ownerKinds" -}}
        {{- $resources := list -}}
        {{- range get $rule $key | toStrings -}}
          {{- $resources = append $resources (include "sweeper.resource" (list $ $kinds .)) -}}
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

{{- define "sweeper.rulesFile" -}}
  {{- $file := dict "version" 1 "rules" .Values.rules -}}
  {{- if include "sweeper.isClusterWide" . -}}
    {{- $_ := set $file "allNamespaces" true -}}
    {{- $_ := set $file "excludeNamespaces" (toStrings .Values.excludeNamespaces) -}}
    {{- with .Values.namespaceSelector }}{{ $_ := set $file "namespaceSelector" . }}{{ end -}}
  {{- else -}}
    {{- $_ := set $file "namespaces" (include "sweeper.namespaces" . | fromJsonArray) -}}
  {{- end -}}
  {{- toYaml $file -}}
{{- end -}}
