import { presetHeading } from '../config/presets';
import { parseRulesFile } from '../config/rules-file';
import type { Scope } from '../config/scope';
import { namespace as namespaceName } from '../config/values';
import { isData } from '../model/resources';
import { wrap } from '../output/layout';
import { describeOrigin } from '../output/wording';
import { compileWholeMatch } from '../util/re2';
import { countOf, durationOf, formatCount, labelOf, shorten, spanOf } from '../util/text';
import { costText } from './cost';
import { expressionsFor } from './patterns';
import type { Family, PresetFit, Scan } from './result';
import { membersText } from './summary';

const WIDTH = 80;
/** In characters. Well within the limit of a rules file, and more than anyone reviews. */
const LONGEST_FILE = 256 * 1024;
/** Their patterns can fit by chance. */
const REPORT_ONLY_PRESETS = ['kustomize'];
const OFFER_GRACE = '    # grace: 24h  # Marks first, and deletes a day later.';

const quoted = (text: string): string => `'${text.replaceAll("'", "''")}'`;
const listOf = (names: readonly string[]): string => `[${names.map(quoted).join(', ')}]`;
const isNamespace = (name: string): boolean => namespaceName.safeParse(name).success;

function comment(text: string, indent = '  '): string[] {
  // YAML refuses some characters even in a comment.
  return wrap(
    shorten(text, 1000).replace(/[\p{Cs}\ufeff\ufffe\uffff]/gu, '?'),
    WIDTH - indent.length - 2,
  ).map((line) => `${indent}# ${line}`);
}

/** What is stuck needs a person, and what has an owner is for that owner to delete. */
export function hasRule({ state, owned }: Family): boolean {
  return state !== 'stuck' && !owned;
}

function scopeLines({ namespaces, excluded, selector }: Scope): string[] {
  if (typeof namespaces !== 'string') {
    const names = namespaces.filter(isNamespace);
    return names.length > 0 ? [`namespaces: ${listOf(names)}`] : [];
  }
  return [
    selector
      ? `namespaceSelector: ${quoted(selector.map(({ text }) => text).join(','))}`
      : 'allNamespaces: true',
    `excludeNamespaces: ${listOf(excluded)}`,
  ];
}

function presetLines(fit: PresetFit): string[] {
  const { name, minAge } = fit;
  const onlyReports = REPORT_ONLY_PRESETS.includes(name);
  const found = `Found: ${countOf(fit.delete + fit.report + fit.nudge, 'object')}.`;
  const caution = onlyReports ? ' A name can fit by chance, so check them before you remove `action`.' : '';
  return [
    ...comment(`${presetHeading(name).summary.replace(/\.$/, '')}. ${found}${caution}`),
    `  - preset: ${name}`,
    ...(minAge ? [`    minAge: ${durationOf(minAge)}`] : []),
    ...(onlyReports ? ['    action: report'] : []),
    ...(!onlyReports && fit.delete > 0 ? [OFFER_GRACE] : []),
  ];
}

function describeFamily(family: Family): string {
  const { namespace, pattern, state, oldestSeconds, dependents } = family;
  const facts = [
    `${membersText(family)} named ${pattern} in ${namespace}: ${state}`,
    `up to ${spanOf(oldestSeconds)} old`,
    dependents > 0 && `with ${countOf(dependents, 'owned object')} that a delete takes along`,
    costText(family),
  ];
  return `${facts.filter(Boolean).join(', ')}.`;
}

function familyLines(family: Family, name: string, { minAge, keptByPresets }: Scan): string[] {
  const { namespace, kind, members, state } = family;
  const noRule = (why: string): string[] => comment(`${describeFamily(family)} No rule, since ${why}.`);
  const { pattern, withDigits } = expressionsFor(members.map((member) => member.name));
  const conditions = [
    `object.metadata.namespace == ${JSON.stringify(namespace)}`,
    withDigits && `object.metadata.name.matches(${JSON.stringify(withDigits)})`,
    members[0]?.pod && 'object.?status.?phase.orValue("") in ["Succeeded", "Failed"]',
  ].filter((condition) => typeof condition === 'string');
  const rule = [
    `  - name: ${quoted(name)}`,
    `    kinds: [${kind.plural}]`,
    // A pattern alone is refused if it matches this name.
    ...(pattern === 'default' ? ['    prefix: default'] : []),
    `    pattern: ${quoted(pattern)}`,
    ...(conditions.length > 1
      ? ['    when: >-', ...conditions.map((condition, index) => `      ${index ? '&& ' : ''}${condition}`)]
      : [`    when: ${conditions.join('')}`]),
    `    minAge: ${durationOf(minAge)}`,
    isData(family) ? '    action: report' : OFFER_GRACE,
    ...(state === 'holds-data'
      ? ['    deleteBoundClaims: true  # With `action: report`, this only lists them.']
      : []),
  ];
  if (
    !isNamespace(namespace) ||
    parseRulesFile(['version: 1', 'rules:', ...rule].join('\n'), '').problems.length > 0
  )
    return noRule('a rule cannot hold this name');
  const matches = compileWholeMatch(pattern);
  const kept = keptByPresets.find(
    (each) => each.namespace === namespace && each.kind.id === kind.id && matches(each.name),
  );
  if (kept) return noRule(`it would also select ${labelOf(kept)}, which a preset keeps`);
  return [...comment(describeFamily(family)), ...rule];
}

/** `ci-migrate-jobs`, with a number if that is taken. */
function ruleNamer(): (family: Family) => string {
  const counts = new Map<string, number>();
  return ({ namespace, pattern, kind }) => {
    const words = `${namespace} ${pattern}`.slice(0, 60).match(/[a-z0-9]+/g) ?? [];
    const name = [...words, kind.aliases.includes('pvc') ? 'pvcs' : kind.plural].join('-');
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count > 1 ? `${name}-${count}` : name;
  };
}

const NOTHING_FOUND = [
  ...comment(
    'The scan found nothing to write a rule for. A file needs one rule, so this one reports finished Jobs.',
  ),
  '  - name: finished-jobs',
  '    kinds: [jobs]',
  '    all: true',
  '    action: report',
];

/** A commented rules file for what a scan found. */
export function suggestionLines(scan: Scan): string[] {
  const blocks = scan.presets.toSorted((a, b) => (a.name < b.name ? -1 : 1)).map(presetLines);
  const families = scan.families.filter(hasRule).sort((a, b) => Number(isData(a)) - Number(isData(b)));
  const nameOf = ruleNamer();
  let length = 0;
  for (const [index, family] of families.entries()) {
    if (length > LONGEST_FILE) {
      blocks.push(
        comment(`${formatCount(families.length - index)} more are left out: scan fewer namespaces.`),
      );
      break;
    }
    if (isData(family) && families.findIndex(isData) === index)
      blocks.push(
        comment(
          'The rules below only report. No scan can see a program that reads an object through the API, so ask its team before you delete one.',
        ),
      );
    const lines = familyLines(family, nameOf(family), scan);
    blocks.push(lines);
    length += lines.join().length;
  }
  if (!blocks.flat().some((line) => line.startsWith('  - '))) blocks.push(NOTHING_FOUND);
  return [
    ...comment(`Suggested by \`sweeper scan\` for the ${describeOrigin(scan.origin).join(' ')}.`, ''),
    '# Read each rule, then try the file: sweeper run --dry-run --config FILE',
    'version: 1',
    ...scopeLines(scan.scope),
    'rules:',
    ...blocks.flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines)),
  ];
}
