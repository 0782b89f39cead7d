#!/usr/bin/env bash
# Runs the GitHub jobs again whose runners the arc preset has deleted. Needs jq, and gh signed in.
#
#   sweeper run --preset arc -o json | examples/rerun-lost-jobs.sh
#
# GitHub refuses to rerun a workflow run that it still counts as in progress. Save the report, and try again later.
set -euo pipefail

report=$(jq --slurp 'if length == 1 and .[0].version == 1 then .[0] else error("the input is not a sweeper report") end')

# The sweep may have failed and still have deleted some runners.
status=0
jq --exit-status '.errors == []' <<<"$report" >/dev/null || status=1

# Only what was really deleted, and each workflow run once.
runs=$(jq --raw-output '
  [ .objects[]
    | select(.kind == "EphemeralRunner" and .action == "delete" and .result == "done")
    | [.fields["status.jobRepositoryName", "status.workflowRunId"] | tostring] | @tsv ]
  | unique[]' <<<"$report")

while IFS=$'\t' read -r repository run_id; do
  # The values come from the cluster, so their form is checked.
  if [[ $repository =~ ^[[:alnum:]][[:alnum:]_.-]*/[[:alnum:]_.-]+$ && $run_id =~ ^[0-9]+$ ]]; then
    echo "Running the failed jobs of $repository, run $run_id, again" >&2
    gh run rerun "$run_id" --failed --repo "$repository" </dev/null || status=1
  elif [ -n "$repository" ]; then
    echo "Skipping a deleted runner whose status named no workflow run" >&2
  fi
done <<<"$runs"
exit "$status"
