{{/*
"true" if the installed CronJob was suspended with kubectl, and otherwise empty. Leaving the field out is not
enough: a client-side upgrade resets a field that the previous manifest had, as every manifest of chart 0.1.0 does.
The docs patch as flux-client-side-apply, since Flux removes the fields of kubectl's own field managers.
*/}}
{{- define "sweeper.isSuspendedByKubectl" -}}
  {{- $installed := lookup "batch/v1" "CronJob" .Release.Namespace (include "sweeper.fullname" .) -}}
  {{- if dig "spec" "suspend" false $installed -}}
    {{- range $installed.metadata.managedFields -}}
      {{- if and (regexMatch "^(kubectl|flux-client-side-apply$)" (toString .manager)) (hasKey (dig "fieldsV1" "f:spec" dict .) "f:suspend") }}true{{ end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
