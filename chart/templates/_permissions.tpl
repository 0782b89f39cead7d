{{/* (list $ rules): the verbs that these rules need, by resource, as JSON. A test holds this to `sweeper rbac`. */}}
{{- define "sweeper.needs" -}}
  {{- $root := first . -}}
  {{- $facts := $root.Files.Get "generated/kinds.json" | fromJson -}}
  {{- $also := $facts.alsoRead -}}
  {{- $needs := dict -}}
  {{- range $rule := last . -}}
    {{- $read := concat $rule.kinds $also.always -}}
    {{- $deletes := eq $rule.action "delete" -}}
    {{- if $deletes }}{{ $read = concat $read $also.toDelete }}{{ end -}}
    {{- if and $deletes ($root.Values.backup).existingClaim }}{{ $read = concat $read $also.withBackup }}{{ end -}}
    {{- if has "deployments.apps" $rule.kinds }}{{ $read = concat $read $also.withDeployments }}{{ end -}}
    {{- if ne $rule.references "jobs" }}{{ $read = concat $read $also.withReferences }}{{ end -}}

    {{- $owners := $rule.ownerKinds -}}
    {{- range $rule.kinds -}}
      {{- if and $deletes (include "sweeper.isCustom" (list $root $facts .)) }}{{ $owners = concat $owners $facts.links }}{{ end -}}
    {{- end -}}

    {{- $byVerb := dict "list" $read "get" $owners -}}
    {{- if not $root.Values.dryRun -}}
      {{- with get $facts.verbByAction $rule.action }}{{ $_ := set $byVerb . $rule.kinds }}{{ end -}}
      {{- if and $deletes $rule.grace }}{{ $_ := set $byVerb $facts.verbByAction.mark $rule.kinds }}{{ end -}}
      {{- if $root.Values.events }}{{ $_ := set $byVerb "create" (list "events") }}{{ end -}}
    {{- end -}}

    {{- range $verb, $resources := $byVerb -}}
      {{- range $resources -}}
        {{- $_ := set $needs . (append (get $needs . | default list) $verb | uniq | sortAlpha) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- toJson $needs -}}
{{- end -}}

{{/* (list spelling resources): "true" if one of an extra rule's resources can be the plural of that kind. */}}
{{- define "sweeper.fitsName" -}}
  {{- $stem := first . | lower | splitList "." | first | trimSuffix "y" -}}
  {{- if regexMatch (printf `(^| )%s(y|s|es|ies)?( |$)` $stem) (last . | join " ") }}true{{ end -}}
{{- end -}}

{{/* (list $ kinds.json resource): not empty for a custom kind. The group of an unknown kind is in its extra rule. */}}
{{- define "sweeper.isCustom" -}}
  {{- $facts := index . 1 -}}
  {{- $resource := last . -}}
  {{- if has $resource $facts.custom -}}
    true
  {{- else if not (hasKey $facts.resourceBySpelling $resource) -}}
    {{- range (first .).Values.rbac.extraRules -}}
      {{- if include "sweeper.fitsName" (list $resource .resources) -}}
        {{- range .apiGroups }}{{ if not (has . $facts.builtInGroups) }}true{{ end }}{{ end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* The resources whose API group and plural the chart can name, as JSON. */}}
{{- define "sweeper.knownResources" -}}
  {{- append (values (.Files.Get "generated/kinds.json" | fromJson).resourceBySpelling) "events" | uniq | toJson -}}
{{- end -}}

{{/* Takes the verbs by resource, and gives one rule for each API group and set of verbs, as JSON. */}}
{{- define "sweeper.policyRules" -}}
  {{- $alike := dict -}}
  {{- range $resource, $verbs := . -}}
    {{- $parts := splitList "." $resource -}}
    {{- $group := rest $parts | join "." -}}
    {{- $key := print $group $verbs -}}
    {{- $resources := append (dig $key "resources" list $alike) (first $parts) -}}
    {{- $_ := set $alike $key (dict "apiGroups" (list $group) "resources" $resources "verbs" $verbs) -}}
  {{- end -}}
  {{- $rules := list -}}
  {{- range $alike }}{{ $rules = append $rules . }}{{ end -}}
  {{- toJson $rules -}}
{{- end -}}

{{/* (list extraRule rules): not empty if one of these rules sweeps a kind that the extra rule is for. */}}
{{- define "sweeper.isForRules" -}}
  {{- range last . }}{{ range .kinds }}{{ include "sweeper.fitsName" (list . (first $).resources) }}{{ end }}{{ end -}}
{{- end -}}

{{/* (list $ place): the rules of that place's role, as JSON: those for the known kinds, then rbac.extraRules. */}}
{{- define "sweeper.sweepRules" -}}
  {{- $root := first . -}}
  {{- $place := last . -}}
  {{- $known := include "sweeper.knownResources" $root | fromJsonArray -}}
  {{- $needs := dict -}}
  {{- range $resource, $verbs := include "sweeper.needs" (list $root $place.rules) | fromJson -}}
    {{- if has $resource $known }}{{ $_ := set $needs $resource $verbs }}{{ end -}}
  {{- end -}}
  {{- if not $place.namespace }}{{ $_ := set $needs "namespaces" (list "list") }}{{ end -}}

  {{- $rules := include "sweeper.policyRules" $needs | fromJsonArray -}}
  {{- $all := include "sweeper.rules" $root | fromJsonArray -}}
  {{- range $root.Values.rbac.extraRules -}}
    {{- $verbs := .verbs -}}
    {{- if $root.Values.dryRun }}{{ $verbs = without $verbs "create" "patch" "delete" }}{{ end -}}
    {{- /* A kind that only the rules of other namespaces sweep can still be an owner here. */ -}}
    {{- if and (include "sweeper.isForRules" (list . $all)) (not (include "sweeper.isForRules" (list . $place.rules))) -}}
      {{- $verbs = without $verbs "list" "create" "patch" "delete" -}}
    {{- end -}}
    {{- if $verbs }}{{ $rules = append $rules (set (deepCopy .) "verbs" $verbs) }}{{ end -}}
  {{- end -}}
  {{- toJson $rules -}}
{{- end -}}

{{/* Where the release may list everything, or empty. RBAC cannot grant that in all namespaces and not in the cluster. */}}
{{- define "sweeper.searchPlace" -}}
  {{- with .Values.rbac.search }}{{ include "sweeper.isClusterWide" $ | empty | ternary . "cluster" }}{{ end -}}
{{- end -}}

{{/* "true" if a rule has `references: complete`, and otherwise empty. */}}
{{- define "sweeper.isComplete" -}}
  {{- $levels := list -}}
  {{- range include "sweeper.appliedRules" . | fromJsonArray }}{{ $levels = append $levels .references }}{{ end -}}
  {{- if has "complete" $levels }}true{{ end -}}
{{- end -}}

{{/* The cluster-wide rules for single kinds of the search, as JSON: for `complete`, and for `all` with rbac.searchKinds. */}}
{{- define "sweeper.searchRules" -}}
  {{- $given := .Values.rbac.searchKinds | default list -}}
  {{- $searched := concat (.Files.Get "generated/kinds.json" | fromJson).searched $given -}}
  {{- $needs := dict -}}
  {{- range include "sweeper.appliedRules" . | fromJsonArray -}}
    {{- if or (eq .references "complete") (and $given (eq .references "all")) -}}
      {{- range $searched }}{{ $_ := set $needs . (list "list") }}{{ end -}}
    {{- end -}}
  {{- end -}}
  {{- include "sweeper.policyRules" $needs -}}
{{- end -}}

{{/* The rules that delete Secrets, ConfigMaps or PVCs under `references: all`, by their place in the values, as JSON. */}}
{{- define "sweeper.rulesDeletingData" -}}
  {{- $data := (.Files.Get "generated/kinds.json" | fromJson).data -}}
  {{- $places := list -}}
  {{- range $rule := include "sweeper.appliedRules" . | fromJsonArray -}}
    {{- if and (eq $rule.action "delete") (eq $rule.references "all") -}}
      {{- range $rule.kinds }}{{ if has . $data }}{{ $places = append $places $rule.at }}{{ end }}{{ end -}}
    {{- end -}}
  {{- end -}}
  {{- uniq $places | toJson -}}
{{- end -}}
