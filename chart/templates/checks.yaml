{{- /* Renders nothing, or fails with every problem at once. */ -}}
{{- $lines := print (include "sweeper.ruleProblems" .) "\n" (include "sweeper.releaseProblems" .) -}}
{{- with regexFindAll `\S.*` $lines -1 | uniq -}}
  {{- fail (printf "the values of sweeper are refused:\n- %s" (join "\n- " .)) -}}
{{- end -}}
