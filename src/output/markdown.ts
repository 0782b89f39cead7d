import { indexBy } from '../util/index-by';
import { countOf, formatCount, labelOf, shorten } from '../util/text';
import type { JsonReport } from './json-schema';
import { escaped, markdownProblems, markdownTable } from './markdown-text';
import { countWhere, type Entry, isLeftOver, type Report } from './report';
import {
  familyRows,
  isLong,
  listedOf,
  REST_HEADING,
  reviewOf,
  type Row,
  rowOf,
  takenAlongBy,
} from './review';
import { totalsOf } from './totals';
import {
  describeCascade,
  describeDue,
  describeRule,
  idleOf,
  openingOf,
  resultText,
  shortKindName,
} from './wording';

/** A comment on a pull request holds 65,536 characters. The rest is for what its author adds. */
const MOST_BYTES = 59_000;
/** For each of the problems, the opening, the totals and the rules, so that the objects always have room. */
const MOST_BYTES_OF_PART = 7000;
/** The first of these that fits is taken. */
const ROW_COUNTS = [200, 100, 50, 20, 0];
const LONGEST_VERDICT = 300;

const sizeOf = (lines: readonly string[]): number => Buffer.byteLength(lines.join('\n')) + 1;

/** As many whole lines as fit, and one that counts the rest. */
function within(lines: readonly string[], bytes: number): readonly string[] {
  let room = bytes - 100;
  const end = lines.findIndex((line) => {
    room -= sizeOf([line]);
    return room < 0;
  });
  if (end < 0) return lines;
  return [
    ...lines.slice(0, end),
    '',
    `… and ${countOf(lines.length - end, 'more line')}. \`--verbose\` lists all.`,
  ];
}

function verdictOf({ entries, problems }: Report, exitCode: JsonReport['exitCode']): string {
  if (exitCode === 3)
    return `failed: --fail-on-orphans found ${countOf(countWhere(entries, isLeftOver), 'leftover')}`;
  const [error = '--strict: the run had warnings'] = problems.errors;
  if (exitCode !== 0) return `failed: ${shorten(error, LONGEST_VERDICT)}`;
  const byResult = indexBy(entries, (entry) => (entry.action === 'keep' ? undefined : [resultText(entry)]));
  const acts = [...byResult].map(([result, { length }]) => `${result} ${countOf(length, 'object')}`);
  const nothing = entries.length > 0 ? 'every selected object is kept' : 'the rules select nothing';
  return `passed: ${acts.join(', ') || nothing}`;
}

function whyOf(row: Row): string {
  const { reasons, note } = row.example;
  return [
    ...reasons.map(({ code, message }) => `${code}: ${message}`),
    note,
    describeDue(row.example),
    describeCascade(takenAlongBy(row), 10),
  ]
    .filter(Boolean)
    .join('; ');
}

function* everyObject(listed: readonly Entry[]): Generator<string> {
  if (listed.length === 0) return;
  function* rows(): Generator<string[]> {
    for (const entry of listed) {
      const { object, rule } = entry;
      yield [
        resultText(entry),
        object.namespace,
        labelOf(object),
        rule.name,
        idleOf(entry),
        whyOf(rowOf(entry)),
      ];
    }
  }
  yield* markdownTable(['outcome', 'namespace', 'object', 'rule', 'idle', 'why'], rows());
}

function familyLines(all: readonly Row[], mostRows: number): string[] {
  const { rows, rest } = reviewOf(all, mostRows);
  const cells = rows.map((row) => {
    const { pattern, members, example } = row;
    const { object, rule } = example;
    const objects = `${shortKindName(object.kind.name)}/${pattern}`;
    const one = `${object.name}, idle ${idleOf(example)}`;
    return [
      resultText(example),
      object.namespace,
      objects,
      formatCount(members.length),
      rule.name,
      one,
      whyOf(row),
    ];
  });
  const heading = ['outcome', 'namespace', 'objects', 'count', 'rule', 'example', 'why'];
  return [
    ...(rows.length > 0 ? markdownTable(heading, cells) : []),
    ...(rest.length > 0 ? ['', REST_HEADING, '', ...rest.map((text) => `- ${escaped(text)}`)] : []),
  ];
}

function objectLines(listed: readonly Entry[], room: number): readonly string[] {
  const each = isLong(listed, false) ? undefined : [...everyObject(listed)];
  if (each && sizeOf(each) <= room) return each;
  const rows = familyRows(listed);
  const mostRows = ROW_COUNTS.find((count) => sizeOf(familyLines(rows, count)) <= room - 100) ?? 0;
  return within(familyLines(rows, mostRows), room);
}

/** The report for a pull request or a CI summary. */
export function* markdownLines(
  report: Report,
  exitCode: JsonReport['exitCode'],
  verbose: boolean,
): Generator<string> {
  const { entries, dryRun, problems } = report;
  const totals = totalsOf(entries, verbose).flatMap(({ heading, rows, firstNumber }) => [
    ...markdownTable(
      heading.map((title) => title.toLowerCase()),
      rows.map(({ cells }) => cells),
      firstNumber,
    ),
  ]);
  const items = (facts: string[][]): string[] => [
    '',
    ...facts.map((fact) => `- ${escaped(fact.join(': '))}`),
  ];
  const limited = (lines: string[]): readonly string[] =>
    verbose ? lines : within(lines, MOST_BYTES_OF_PART);
  const head = [
    `### sweeper${dryRun ? ' (dry run)' : ''} ${escaped(verdictOf(report, exitCode))}`,
    ...[markdownProblems(problems), items(openingOf(report)), totals].flatMap(limited),
  ];
  const rules = limited(items(report.rules.map((rule) => ['rule', describeRule(rule)])));
  const listed = listedOf(entries, verbose);
  yield* head;
  yield* verbose ? everyObject(listed) : objectLines(listed, MOST_BYTES - sizeOf(head) - sizeOf(rules));
  yield* rules;
}
