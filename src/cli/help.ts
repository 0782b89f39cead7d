export const PROGRAM_HELP = `
Examples:
  sweeper scan -A                             show what is left over
  sweeper scan -A --suggest > rules.yaml      write rules for it
  sweeper run --config rules.yaml --dry-run   show what the rules would delete
  sweeper run --config rules.yaml             delete it
  sweeper explain secret/ci-42 --prefix ci-   show why it is kept or deleted`;

export const SCAN_HELP = `
It needs no rules, and changes nothing. The built-in view role is enough.

States:
  dead        a Job or a pod that has finished
  unused      no object uses it, but a program may read it through the API
  holds-data  a bound PVC that nothing uses
  stuck       terminating, Pending or failing to start for over --min-age,
              or a Job that has been suspended for 30 days
  released    a PersistentVolume whose claim is gone
  protected   kept only because it has a label or annotation of a tool

Examples:
  sweeper scan -A
  sweeper scan -A --group-by team --min-age 7d -o markdown
  sweeper scan -A --suggest > rules.yaml

Exit codes:
  0  done      1  something could not be read      2  bad usage`;

export const RUN_HELP = `
--preset, --prefix, --kinds, -n and --exclude-namespace may be repeated, or take
a comma-separated list. Each flag is also a variable: --min-age is
SWEEPER_MIN_AGE. A duration needs a unit: 90s, 1h30m, 2d.

Examples:
  sweeper run --dry-run --verbose
  sweeper run --prefix ci- -n builds --min-age 3h --max-runtime 2h
  sweeper run --preset arc --preset garo -A --events
  sweeper run --config rules.yaml --dry-run --strict --fail-on-orphans
  kubectl get jobs,pods,secrets,pvc -o yaml --show-managed-fields |
    sweeper run --from -

Exit codes:
  0  done                      2  bad usage or configuration, nothing written
  1  failed, or stopped        3  --fail-on-orphans found something left over`;

export const EXPLAIN_HELP = `
It takes the same flags and variables as run, and makes the same decision.

Examples:
  sweeper explain secret/sg-executor-job-batches-42-secrets
  sweeper explain pvc/ci-7-cache --prefix ci- -n builds -o json`;

export const VALIDATE_HELP = `
Example:
  sweeper validate --config rules.yaml`;

export const RBAC_HELP = `
A cluster is needed only for \`references: complete\` without --search cluster,
and for a custom kind that no preset names.

--search lets a run see which custom resources name an object. It grants list on
every kind, which allows reading Secrets: in the swept namespaces, or in the
whole cluster.

Examples:
  sweeper rbac --preset arc -n runners --events | kubectl apply -f -
  sweeper rbac --config rules.yaml --dry-run     for an account that only reads`;

export const RESTORE_HELP = `
It creates only Secrets and ConfigMaps, and never overwrites. For other kinds,
-o yaml prints a manifest. --all needs --run or --rule, and the same command
without --all and --identity lists what it would create. Each flag is also a
variable: --identity is SWEEPER_IDENTITY.

Examples:
  sweeper restore --backup backups -n ci          list, with no key or cluster
  sweeper restore --all --run ID --backup backups --identity key.txt
  sweeper restore secret/ci-42 -n ci --backup backups --identity key.txt
  sweeper restore job/ci-42 -n ci --backup backups --identity key.txt -o yaml

Exit codes:
  0  done      1  not restored      2  bad usage, or a kind that is not created`;
