import type { Invocation } from '../config/invocation';
import { ConfigError } from '../config/problems';
import { resolveKind } from '../config/resolve-kinds';
import { loadSettings, outputFormatOf } from '../config/settings';
import { isInScope } from '../config/scope';
import { meets, mismatchOf } from '../model/select';
import type { ApiObject } from '../kube/objects';
import { Cluster } from '../read/cluster';
import type { Source } from '../read/source';
import { explanationLines, unselected } from '../output/explanation';
import { jsonLines } from '../output/json';
import type { JsonObject } from '../output/json-schema';
import { conclude, emptyReport } from '../output/report';
import type { Terminal } from '../output/terminal';
import { markdownLines } from '../output/markdown';
import { describeScope } from '../output/wording';
import { type ExitCode, exitCodeOf, addFatalError } from './exit-code';
import { openSource, type Session, startSession } from './session';
import { sweep } from './sweep';

const SUBJECT = /^([A-Za-z][-\w.]*)\/([^\s/]+)$/;

/** `-n` replaces the namespaces of the rules file, so the answer may be about a place where no run looks. */
async function noticeOutsideConfiguration(source: Source, { settings, report }: Session): Promise<void> {
  const { configured, namespace = [] } = settings;
  if (!configured) return;
  const isOutside = async (name: string): Promise<boolean> => {
    if (!isInScope(configured, name)) return true;
    if (!configured.selector || !(source instanceof Cluster)) return false;
    const labels = (await source.namespaces.metadataOf(name))?.labels ?? {};
    return !configured.selector.every((requirement) => meets(labels, requirement));
  };
  for (const name of namespace) {
    if (await isOutside(name).catch(() => false))
      report.problems.notice(
        `the namespace ${name} is outside those of the configuration (${describeScope(configured)}), so a run without -n leaves it alone`,
      );
  }
}

/** Runs the same dry run as `run`, and leaves in the report only the decisions on the one name. */
async function explain(spelling: string, name: string, session: Session): Promise<JsonObject[]> {
  const { report } = session;
  const source = await openSource(session);
  const kind = await resolveKind(spelling, source.findKinds);
  if (!kind.namespaced)
    throw new ConfigError([`${kind.name} is not namespaced, so no rule can select one: name another object`]);
  await noticeOutsideConfiguration(source, session);
  await sweep(source, session);
  conclude(report, ({ object }) => object.kind.id === kind.id && object.name === name);
  if (report.entries.length > 0 || report.read === undefined) return [];
  const failed = report.problems.errors.size > 0;
  const found = await source.findNamed(kind, name);
  if (found.length === 0) {
    const { namespaces } = source.scope;
    const where =
      typeof namespaces !== 'string' && namespaces.length === 1 ? `-n ${namespaces.join()}` : '-A';
    const trail = `if it was swept with --events, see kubectl get events ${where} --field-selector involvedObject.name=${name}`;
    report.problems.fail(
      `there is no ${kind.name}/${name} in ${describeScope(source.scope)}: check -n; ${trail}`,
    );
  }
  // One that a rule fits may lack its decision only because its namespace could not be read.
  const fitsNoRule = ({ metadata }: ApiObject): boolean =>
    report.rules.every((rule) => mismatchOf(rule, kind, metadata));
  return found
    .filter((object) => !failed || fitsNoRule(object))
    .map((object) => unselected(kind, object, report.rules, source.scope));
}

/** `sweeper explain KIND/NAME`. */
export async function explainCommand(invocation: Invocation, terminal: Terminal): Promise<ExitCode> {
  const report = { ...emptyReport(), dryRun: true };
  const subject = invocation.extraArgs.find((extraArg) => SUBJECT.test(extraArg));
  const [, spelling = '', name = ''] = SUBJECT.exec(subject ?? '') ?? [];
  let others: JsonObject[] = [];
  let exitCode: ExitCode;
  try {
    if (!subject) throw new ConfigError(['name the object as KIND/NAME, such as secret/job-1-token']);
    const settings = await loadSettings({
      ...invocation,
      extraArgs: invocation.extraArgs.filter((extraArg) => extraArg !== subject),
    });
    others = await explain(
      spelling,
      name,
      startSession({ ...settings, dryRun: true, backup: undefined }, report, terminal, invocation),
    );
    exitCode = exitCodeOf(report, settings);
  } catch (error) {
    exitCode = addFatalError(error, report.problems);
  }
  const format = outputFormatOf(invocation);
  await terminal.print(
    format === 'json'
      ? jsonLines(report, exitCode, others)
      : format === 'markdown' && others.length === 0
        ? markdownLines(report, true)
        : explanationLines(report, others, terminal.layout),
    report.problems,
  );
  await terminal.printProblems(report.problems);
  return exitCode;
}
