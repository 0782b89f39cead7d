import { apiVersionOf } from '../kube/kinds';
import { fieldsOf } from '../model/fields';
import { type Result, RESULTS } from '../model/operations';
import type { GraceMark } from '../model/snapshot';
import type { Problems } from '../util/problems';
import { LAST_TIME, printable, shorten, timestampOf } from '../util/text';
import type { JsonObject, JsonReport } from './json-schema';
import {
  countsOf,
  countWhere,
  type Entry,
  isInGrace,
  nextDueAt,
  type Report,
  takenAlongOnly,
} from './report';

const LONGEST_RULE_NAME = 200;

const jsonTimeOf = (time = NaN): string | undefined => (time < LAST_TIME ? timestampOf(time) : undefined);

/** Anyone who may write to an object can put anything in these annotations. */
export function jsonMarkOf({ markedAt, markedBy, markedUntil }: GraceMark): JsonObject['marked'] {
  if (markedAt === undefined) return undefined;
  const rule = markedBy && shorten(markedBy, LONGEST_RULE_NAME);
  return { at: jsonTimeOf(markedAt), rule, dueAt: jsonTimeOf(markedUntil) };
}

export function toJsonObject(entry: Entry): JsonObject {
  const { object, rule, action, result, reasons, note, due } = entry;
  return {
    namespace: object.namespace,
    apiVersion: apiVersionOf(object.kind),
    kind: object.kind.name,
    name: object.name,
    uid: object.uid,
    rule: rule.name,
    action,
    result,
    idleSeconds: Math.max(entry.idleSeconds, 0),
    reasons: [...reasons],
    note,
    takesAlong: entry.takesAlong?.map(({ kind, name, uid }) => ({ kind: kind.name, name, uid })),
    dueAt: jsonTimeOf(due?.at),
    marked: jsonMarkOf(object),
    stuck: entry.stuck ? true : undefined,
    fields: rule.show.length > 0 ? Object.fromEntries(fieldsOf(object, rule)) : undefined,
  };
}

export function jsonProblems({
  notices,
  warnings,
  errors,
}: Problems): Record<'notices' | 'warnings' | 'errors', string[]> {
  return { notices: [...notices], warnings: [...warnings], errors: [...errors] };
}

/** All of the JSON report but its objects. */
export function jsonHead(report: Report, exitCode: JsonReport['exitCode']): Omit<JsonReport, 'objects'> {
  const { entries, problems } = report;
  const dueAt = nextDueAt(entries);
  const results = RESULTS.map((each) => [each, countWhere(entries, ({ result }) => result === each)]);
  return {
    version: 1,
    ok: exitCode === 0,
    exitCode,
    dryRun: report.dryRun,
    runId: report.runId || undefined,
    clusterName: report.clusterName,
    startedAt: timestampOf(report.startedAt),
    ...report.origin,
    summary: {
      read: report.read ?? 0,
      selected: entries.length,
      kept: countWhere(entries, ({ action }) => action === 'keep'),
      stuck: countWhere(entries, ({ stuck }) => stuck),
      takenAlong: takenAlongOnly(entries).size,
      inGrace: countWhere(entries, isInGrace),
      nextDueAt: jsonTimeOf(dueAt),
      results: Object.fromEntries(results) as Record<Result, number>,
      counts: countsOf(entries),
    },
    ...jsonProblems(problems),
  };
}

const encode = (value: unknown): string => printable(JSON.stringify(value));

function* listLines(key: string, list: Iterable<unknown>, end: string): Generator<string> {
  let last: string | undefined;
  for (const entry of list) {
    yield last === undefined ? `  "${key}": [` : `${last},`;
    last = `    ${encode(entry)}`;
  }
  yield* last === undefined ? [`  "${key}": []${end}`] : [last, `  ]${end}`];
}

/** One document, with a line for each entry of a list. A list may be a generator, so that it is never in memory whole. */
export function* jsonLines(document: object): Generator<string> {
  const entries = Object.entries<unknown>({ ...document }).filter(([, value]) => value !== undefined);
  yield '{';
  for (const [index, [key, value]] of entries.entries()) {
    const end = index < entries.length - 1 ? ',' : '';
    if (typeof value === 'object' && value && Symbol.iterator in value)
      yield* listLines(key, value as Iterable<unknown>, end);
    else yield `  "${key}": ${encode(value)}${end}`;
  }
  yield '}';
}

export function jsonReportLines(
  report: Report,
  exitCode: JsonReport['exitCode'],
  others: readonly JsonObject[] = [],
): Generator<string> {
  function* objects(): Generator<JsonObject> {
    for (const entry of report.entries) yield toJsonObject(entry);
    yield* others;
  }
  return jsonLines({ ...jsonHead(report, exitCode), objects: objects() });
}
