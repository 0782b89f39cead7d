import { ConfigError } from '../config/problems';
import { resolveKind } from '../config/resolve-kinds';
import { isInScope } from '../config/scope';
import { loadSettings, outputFormatOf, type Settings } from '../config/settings';
import { deletesAbove } from '../decide/links';
import { ApiError } from '../kube/errors';
import type { Kind } from '../kube/kinds';
import type { ApiObject } from '../kube/objects';
import { meets, mismatchOf } from '../model/select';
import type { ObjectFacts } from '../model/snapshot';
import { DEFAULT_RULES_NOTE, explanationLines, undecided, type Undecided } from '../output/explanation';
import { conclude } from '../output/findings';
import { jsonReportLines } from '../output/json';
import { markdownLines } from '../output/markdown';
import { describeOwners, emptyReport, type Report } from '../output/report';
import { describeScope } from '../output/wording';
import { graceMarkOf } from '../read/activity';
import { ownersOf } from '../read/facts';
import type { Reading, Source } from '../read/source';
import { labelOf, someOf } from '../util/text';
import { type Execution, splitSubject } from './command';
import { judge } from './run';
import { openSource, type Session, startSession } from './session';
import { sweep } from './sweep';

/** `-n` replaces the namespaces of the rules file, so the answer may be about a place where no run looks. */
async function noticeOutsideConfiguration(source: Source, { settings, problems }: Session): Promise<void> {
  const { configured, namespace = [] } = settings;
  if (!configured) return;
  const known = configured.selector && (await source.findNamespaces(namespace));
  for (const name of namespace) {
    const labels = known?.get(name)?.labels;
    const lacksLabels = labels && configured.selector?.some((requirement) => !meets(labels, requirement));
    if (!isInScope(configured, name) || lacksLabels)
      problems.notice(
        `the namespace ${name} is outside those of the configuration (${describeScope(configured)}), so a run without -n leaves it alone`,
      );
  }
}

/** The objects of this name that no rule selects. */
async function findUnselected(
  kind: Kind,
  name: string,
  source: Source,
  { rules, problems }: Report,
): Promise<ApiObject[]> {
  const failed = problems.errors.size > 0;
  const found = await source.findNamed(kind, name);
  if (found.length === 0) {
    const { namespaces } = source.scope;
    const where =
      typeof namespaces !== 'string' && namespaces.length === 1 ? `-n ${namespaces.join()}` : '-A';
    const trail = `if it was swept with --events, see kubectl get events ${where} --field-selector involvedObject.name=${name}`;
    problems.fail(`there is no ${kind.name}/${name} in ${describeScope(source.scope)}: check -n; ${trail}`);
  }
  // One that a rule fits may lack its decision only because its namespace could not be read.
  return found.filter(({ metadata }) => !failed || rules.every((rule) => mismatchOf(rule, kind, metadata)));
}

/** A team member may be allowed to read one object, and not all that a run reads. Its grace mark is still an answer. */
async function findMarked(kind: Kind, name: string, source: Source, session: Session): Promise<ApiObject[]> {
  const { settings, problems } = session;
  const found = await source.findNamed(kind, name).catch((error: unknown) => {
    if (error instanceof ApiError) return [];
    throw error;
  });
  const marked = found.filter(graceMarkOf);
  if (marked.length > 0 && settings.usesDefaultRules) {
    for (const error of problems.errors) problems.notice(`the default preset could not be checked: ${error}`);
    problems.errors.clear();
  }
  return marked;
}

/** Says that the plan deletes an object with its owner, if it does. */
async function cascadeNoteFor(
  object: Pick<ObjectFacts, 'namespace' | 'uid' | 'owners'>,
  { complete }: Reading,
  { plans }: Report,
): Promise<string | undefined> {
  const plan = plans.find(({ snapshot }) => snapshot.namespace === object.namespace);
  const deletes = plan?.decisions.some(({ action }) => action === 'delete')
    ? await complete(deletesAbove(object, plan))
    : [];
  if (deletes.length === 0) return undefined;
  const further = deletes.filter(({ uid }) => !object.owners.some((owner) => owner.uid === uid));
  return (
    describeOwners(object) +
    (further.length > 0 ? `, because the run deletes ${someOf(further.map(labelOf))}` : '')
  );
}

/** Runs the same dry run as `run`, and leaves in the report only the decisions on the one name. */
async function explain(
  subject: { spelling: string; name: string },
  settings: Settings,
  execution: Execution,
  report: Report,
): Promise<Undecided[]> {
  report.clusterName = settings.clusterName;
  report.startedAt = settings.now ?? report.startedAt;
  const session = startSession({ ...settings, dryRun: true, backup: undefined }, execution);
  const source = await openSource(session);
  const kind = await resolveKind(subject.spelling, source.findKinds);
  if (!kind.namespaced)
    throw new ConfigError([`${kind.name} is not namespaced, so no rule can select one: name another object`]);
  await noticeOutsideConfiguration(source, session);
  const reading = await sweep(source, session, report);
  conclude(report, ({ object }) => object.kind.id === kind.id && object.name === subject.name);
  judge(report, settings, execution);

  report.entries = await Promise.all(
    report.entries.map(async (entry) =>
      entry.action === 'delete'
        ? entry
        : {
            ...entry,
            isDeletedWithOwner: undefined,
            note: await cascadeNoteFor(entry.object, reading, report),
          },
    ),
  );
  if (report.entries.length > 0) return [];
  const rules = report.read === undefined ? undefined : report.rules;
  const found = rules
    ? await findUnselected(kind, subject.name, source, report)
    : await findMarked(kind, subject.name, source, session);
  const namespaces = await source.findNamespaces(
    found.filter(graceMarkOf).flatMap(({ metadata }) => metadata.namespace ?? []),
  );
  return Promise.all(
    found.map(async (object) => {
      const { json, marks: own } = undecided(kind, object, rules, source.scope);
      const marks = { ...namespaces.get(json.namespace)?.marks, ...own };
      const note = await cascadeNoteFor({ ...json, owners: ownersOf(object.metadata) }, reading, report);
      return { json: { ...json, note }, marks };
    }),
  );
}

/** `sweeper explain KIND/NAME`. */
export async function explainCommand(execution: Execution): Promise<Iterable<string>> {
  const { invocation, terminal, problems } = execution;
  const report = emptyReport(problems, true);
  const answer = await execution.attempt(async () => {
    const { subject, rest } = splitSubject(invocation);
    if (!subject) throw new ConfigError(['name the object as KIND/NAME, such as secret/job-1-token']);
    const settings = await loadSettings(rest);
    return { ...settings, others: await explain(subject, settings, execution, report) };
  });
  const { others = [], usesDefaultRules = false } = answer ?? {};
  const format = outputFormatOf(invocation);
  const isText = format !== 'json' && (format !== 'markdown' || others.length > 0);
  const isAnswered = report.entries.length + others.length > 0;
  if (usesDefaultRules && !(isText && isAnswered)) problems.notice(DEFAULT_RULES_NOTE);
  if (isText) return explanationLines(report, others, { usesDefaultRules, layout: terminal.layout });
  const objects = others.map(({ json }) => json);
  return format === 'json'
    ? jsonReportLines(report, execution.exitCode, objects)
    : markdownLines(report, execution.exitCode, true);
}
