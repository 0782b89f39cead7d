#!/usr/bin/env bash
# Runs the GitHub jobs again whose runners the arc preset has deleted. Needs jq, and gh signed in.
#
#   sweeper run --preset arc -o json | examples/rerun-lost-jobs.sh
#
# GitHub refuses to rerun a workflow run that it still counts as in progress. Save the report, and try again later.
set -euo pipefail

# Only what was really deleted, and each workflow run once. The values come from the cluster, so their form is checked.
runs=$(jq --raw-output --slurp '
  if length != 1 or .[0].version != 1 then error("the input is not a report from sweeper run -o json") else .[0] end
  | [ .objects[]
      | select(.kind == "EphemeralRunner" and .action == "delete" and .result == "done")
      | "\(.fields["status.jobRepositoryName"]) \(.fields["status.workflowRunId"])"
      | select(test("\\A[A-Za-z0-9][\\w.-]*/[\\w.-]+ [0-9]+\\z")) ]
  | unique[]')

status=0
while read -r repository run_id; do
  [ -n "$run_id" ] || continue
  echo "Running the failed jobs of $repository, run $run_id, again" >&2
  gh run rerun "$run_id" --failed --repo "$repository" </dev/null || status=1
done <<<"$runs"
exit "$status"
