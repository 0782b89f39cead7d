import { checkAccess } from '../act/access';
import { act } from '../act/act';
import { Lookout } from '../act/lookout';
import { resolveRules } from '../config/resolve-kinds';
import { schedule } from '../decide/schedule';
import type { Verdict } from '../decide/verdict';
import { Cluster } from '../observe/cluster';
import { warnOfAbsentSystems } from '../observe/absent-systems';
import { settle } from '../observe/settle';
import type { Source } from '../observe/source';
import { commonestPrefixes } from '../report/prefixes';
import { noteTroubles } from '../report/report';
import { describeOutcome } from '../report/wording';
import type { Session } from './session';

/** One whole run: observe, decide and, unless it is dry, act. What it finds goes into the report as it goes. */
export async function sweep(source: Source, { settings, report, terminal }: Session): Promise<void> {
  const { notes } = report;
  const cluster = source instanceof Cluster ? source : undefined;
  Object.assign(report, { origin: source.origin, scope: source.scope });

  const rules = (report.rules = await resolveRules(settings.rules, source.findKinds));
  const access = cluster && (await checkAccess(rules, cluster, { ...settings, notes }));
  if (cluster) await warnOfAbsentSystems(rules, cluster, notes);

  terminal.begin('Reading');
  const views = await source.read(rules, access?.places ?? []);
  if (views.length === 0 && notes.errors.size > 0) return;
  report.read = views.reduce((count, { items }) => count + items.length, 0);

  report.verdicts = (await Promise.all(views.map((view) => settle(view, rules, source)))).flat();
  if (report.verdicts.length === 0) report.prefixesSeen = commonestPrefixes(views, rules);
  const steps = schedule(report.verdicts, settings.maxDeletes);
  noteTroubles(report);
  if (settings.dryRun || !cluster || !access) return;

  terminal.begin('Sweeping', steps.length);
  const stage = { client: cluster.client, access, notes, lookout: new Lookout(views, steps, rules, cluster) };
  const onOutcome = (step: Verdict): void => {
    terminal.advance('Sweeping');
    if (step.result !== 'skipped') terminal.log(describeOutcome(step));
  };
  await act(steps, stage, { concurrency: settings.concurrency, onOutcome });
}
