import { tryParseJson } from '../kube/json';
import { ListSplitter } from '../kube/list-splitter';
import { isRecord } from '../kube/objects';
import type { ReviewedPlan } from '../model/decision';
import { InputError, inputName, type Interruptible, readText } from '../util/read-text';
import { quoted, someOf } from '../util/text';
import type { Settings } from './settings';

const MAX_PLAN_MIB = 64;
const MAX_NESTING = 20;
const CHUNK = 256 * 1024;

type Entry =
  { uid: string; action: string; rule?: string; takesAlong?: string[] } | 'not planned' | 'invalid';

function entryOf(value: unknown): Entry {
  if (!isRecord(value) || typeof value.uid !== 'string' || typeof value.action !== 'string') return 'invalid';
  if (value.result !== 'planned') return 'not planned';
  const listed = Array.isArray(value.takesAlong) ? value.takesAlong.filter(isRecord) : undefined;
  const rule = typeof value.rule === 'string' ? value.rule : undefined;
  return { uid: value.uid, action: value.action, rule, takesAlong: listed?.map(({ uid }) => String(uid)) };
}

/** Reads the JSON report of a dry run, one object at a time, and keeps only the steps that it planned. */
export async function readReviewedPlan(path: string, budget: Interruptible): Promise<ReviewedPlan> {
  const refuse = (cause: string): InputError =>
    new InputError(`--only: ${inputName(path)} ${cause}: save a plan with sweeper run --dry-run -o json`);
  const text = await readText(path, MAX_PLAN_MIB, budget);
  const entries: Entry[] = [];
  const splitter = new ListSplitter(MAX_NESTING, (json, isTooDeep) =>
    entries.push(entryOf(!isTooDeep && tryParseJson(json))),
  );
  for (let start = 0; start < text.length; start += CHUNK) {
    splitter.write(Buffer.from(text.slice(start, start + CHUNK)));
    await budget.checkpoint();
  }
  const report = tryParseJson(splitter.end() ?? '');
  if (!isRecord(report) || !Array.isArray(report.objects)) throw refuse('is not a whole JSON report');
  if (report.version !== 1) throw refuse('is not a report of version 1');
  if (report.dryRun !== true) throw refuse('is the report of a real run');
  // The splitter gives the entries of every list at the top, in their order, and leaves a 0 in the place of each.
  const lists = Object.values(report).filter((value) => Array.isArray(value));
  const countIn = (list: unknown[]): number => list.filter((value) => value === 0).length;
  const first = lists
    .slice(0, lists.indexOf(report.objects))
    .reduce((count, list) => count + countIn(list), 0);
  const objects = entries.slice(first, first + countIn(report.objects));
  if (
    objects.includes('invalid') ||
    lists.reduce((count, list) => count + countIn(list), 0) !== entries.length
  )
    throw refuse('has an entry that is not valid JSON, or lacks its uid or action');
  return new Map(objects.filter((entry) => typeof entry === 'object').map(({ uid, ...step }) => [uid, step]));
}

/** Without the rules of its dry run, a reviewed plan would do nothing, and look like a success. */
export function requireRulesOf(reviewed: ReviewedPlan, { usesDefaultRules, rules }: Settings): void {
  if (!usesDefaultRules) return;
  const names = new Set([...reviewed.values()].flatMap(({ rule }) => rule ?? []));
  const others = [...names].filter((name) => !rules.some((rule) => rule.name === name));
  if (others.length > 0)
    throw new InputError(
      `--only: the plan has steps of the rule ${someOf(others.map(quoted))}, and no rules were given: pass the same rules as to the dry run (--config, --preset, --prefix or --selector)`,
    );
}
