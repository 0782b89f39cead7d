import { ConfigError } from '../config/problems';
import { resolveKind } from '../config/resolve-kinds';
import { isInScope } from '../config/scope';
import { loadSettings, outputFormatOf } from '../config/settings';
import { deletesAbove } from '../decide/links';
import type { Kind } from '../kube/kinds';
import type { ApiObject } from '../kube/objects';
import { meets, mismatchOf } from '../model/select';
import type { ObjectFacts } from '../model/snapshot';
import { explanationLines, unselected } from '../output/explanation';
import { conclude } from '../output/findings';
import { jsonReportLines } from '../output/json';
import type { JsonObject } from '../output/json-schema';
import { markdownLines } from '../output/markdown';
import { describeOwners, emptyReport, type Report } from '../output/report';
import { describeScope } from '../output/wording';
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
  for (const name of namespace) {
    const labels = configured.selector && (await source.labelsOfNamespace(name));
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
async function explain(execution: Execution, report: Report): Promise<JsonObject[]> {
  const { subject, rest } = splitSubject(execution.invocation);
  if (!subject) throw new ConfigError(['name the object as KIND/NAME, such as secret/job-1-token']);
  const settings = await loadSettings(rest);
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
  const isAnswered = report.entries.length > 0 || report.read === undefined;
  const others = isAnswered ? [] : await findUnselected(kind, subject.name, source, report);
  return Promise.all(
    others.map(async (object) => {
      const described = unselected(kind, object, report.rules, source.scope);
      const owners = ownersOf(object.metadata);
      return { ...described, note: await cascadeNoteFor({ ...described, owners }, reading, report) };
    }),
  );
}

/** `sweeper explain KIND/NAME`. */
export async function explainCommand(execution: Execution): Promise<Iterable<string>> {
  const report = emptyReport(execution.problems, true);
  const others = (await execution.attempt(() => explain(execution, report))) ?? [];
  const format = outputFormatOf(execution.invocation);
  if (format === 'json') return jsonReportLines(report, execution.exitCode, others);
  if (format === 'markdown' && others.length === 0) return markdownLines(report, true);
  return explanationLines(report, others, execution.terminal.layout);
}
