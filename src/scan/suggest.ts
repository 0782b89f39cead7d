import type { Scope } from '../config/scope';
import { namespace as namespaceName } from '../config/values';
import type { ObjectFacts } from '../model/snapshot';
import { wrap } from '../output/layout';
import { describeOrigin } from '../output/wording';
import type { Survey } from '../read/source';
import { countOf, labelOf, shorten } from '../util/text';
import {
  alikeFamilies,
  GRANT_CLUSTER_SEARCH,
  listForYaml,
  type Proposal,
  proposeFamily,
  proposePreset,
  quotedForYaml,
  ruleNamer,
} from './proposals';
import type { Scan } from './result';
import { type Hazard, tryRules } from './trial';

const WIDTH = 80;
/** In characters. Well within the limit of a rules file, and more than anyone reviews. */
const LONGEST_FILE = 256 * 1024;
const MOST_WITHOUT_RULE = 50;

const ONLY_REPORT =
  'The rules below only report. No scan can see a program that reads an object through the API, so ask its team before you delete one.';
const CURES = {
  search: `The search may prevent that: ${GRANT_CLUSTER_SEARCH}. Use the rule only if a dry run then keeps that object.`,
  owners: 'To use it, grant get on that kind, in the chart with rbac.extraRules.',
};
const NO_RULE_LEFT: Proposal['keys'] = [
  'name: finished-jobs',
  'kinds: [jobs]',
  'all: true',
  'action: report',
];

function comment(text: string, indent = '  '): string[] {
  // YAML refuses some characters even in a comment.
  return wrap(
    shorten(text, 2000).replace(/[\p{Cs}\ufeff\ufffe\uffff]/gu, '?'),
    WIDTH - indent.length - 2,
  ).map((line) => `${indent}# ${line}`);
}

function entryLines(keys: readonly string[], indent = '  '): string[] {
  return keys.map((line, index) => `${indent}${index === 0 ? '- ' : '  '}${line}`);
}

function linesOf({ says, keys, rules }: Proposal): string[] {
  return [...comment(says.join(' ')), ...entryLines(keys, rules.length > 0 ? '  ' : '  # ')];
}

function scopeLines({ namespaces, excluded, selector }: Scope): string[] {
  if (typeof namespaces !== 'string') {
    const names = namespaces.filter((name) => namespaceName.safeParse(name).success);
    return names.length > 0 ? [`namespaces: ${listForYaml(names)}`] : [];
  }
  return [
    selector
      ? `namespaceSelector: ${quotedForYaml(selector.map(({ text }) => text).join(','))}`
      : 'allNamespaces: true',
    `excludeNamespaces: ${listForYaml(excluded)}`,
  ];
}

/** Makes a proposal read more, or else comments it out. */
function avoid({ harm, cure }: Hazard, proposal: Proposal): void {
  const { says, keys, rules } = proposal;
  if (cure && rules.some(({ references }) => references === 'jobs')) {
    says.push(`Without \`references: all\`, it would ${harm}.`);
    proposal.keys = keys.toSpliced(1, 0, 'references: all');
    proposal.rules = rules.map((rule) => ({ ...rule, references: 'all' }));
  } else {
    says.push(`It is commented out, since it would ${harm}.`, ...(cure ? [CURES[cure]] : []));
    proposal.rules = [];
  }
}

/** Changes the proposals until together they delete nothing that lives. Gives what they delete then. */
async function makeSafe(proposals: readonly Proposal[], survey: Survey): Promise<ReadonlySet<ObjectFacts>> {
  for (;;) {
    const { deleted, hazards } = await tryRules(
      proposals.flatMap(({ rules }) => rules),
      survey,
    );
    if (hazards.size === 0) return deleted;
    for (const proposal of proposals) {
      const [hazard] = proposal.rules.flatMap((rule) => hazards.get(rule) ?? []);
      if (hazard) avoid(hazard, proposal);
    }
  }
}

/** The costliest families, as many as a file has room for. */
function familyProposals(scan: Scan): { proposals: Proposal[]; more: number } {
  const all = alikeFamilies(scan);
  const nameFor = ruleNamer();
  const proposals: Proposal[] = [];
  let length = 0;
  let withoutRule = 0;
  for (const alike of all) {
    if (length > LONGEST_FILE) break;
    const proposal = proposeFamily(alike, nameFor, scan);
    if (proposal.rules.length === 0 && ++withoutRule > MOST_WITHOUT_RULE) continue;
    proposals.push(proposal);
    length += linesOf(proposal).join().length;
  }
  return { proposals, more: all.length - proposals.length };
}

const onlyReports = ({ rules }: Proposal): boolean => rules[0]?.action === 'report';

/** The blocks below `rules:`. */
async function blocksOf(scan: Scan): Promise<string[][]> {
  const { survey } = scan;
  const presets = scan.presets
    .filter(({ byChance }) => !byChance)
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((fit) => proposePreset(fit, scan));
  const { proposals: families, more } = familyProposals(scan);
  const deleting = [...presets, ...families.filter((each) => each.rules.length > 0 && !onlyReports(each))];
  // Each preset alone too, so that it stays safe when the user removes the rule beside it.
  if (deleting.length > 1) for (const preset of presets) await makeSafe([preset], survey);
  const deleted = [...(await makeSafe(deleting, survey))];
  for (const proposal of families.filter(onlyReports)) {
    const object = deleted.find((each) => proposal.rules[0]?.selects(each));
    if (!object) continue;
    proposal.says.push(`No rule, since it would also select ${labelOf(object)}, which a rule above deletes.`);
    proposal.keys = [];
    proposal.rules = [];
  }

  const reporting = families.filter(onlyReports);
  const others = families.filter((each) => !deleting.includes(each) && !onlyReports(each));
  const hasRules = [...deleting, ...reporting].some(({ rules }) => rules.length > 0);
  return [
    ...[...deleting, ...others].map(linesOf),
    more > 0 ? comment(`Left out: ${countOf(more, 'more family')}. \`sweeper scan -v\` lists all.`) : [],
    reporting.length > 0 ? comment(ONLY_REPORT) : [],
    ...reporting.map(linesOf),
    hasRules
      ? []
      : [
          ...comment('A file needs one rule, so this one reports finished Jobs.'),
          ...entryLines(NO_RULE_LEFT),
        ],
  ].filter((lines) => lines.length > 0);
}

/** A commented rules file for what a scan found. */
export async function suggestionLines(scan: Scan): Promise<string[]> {
  const blocks = await blocksOf(scan);
  const isWhole = !scan.hasFailed && !scan.isPartial;
  return [
    ...comment(`Suggested by \`sweeper scan\` for the ${describeOrigin(scan.origin).join(' ')}.`, ''),
    ...(isWhole
      ? []
      : comment('The scan could not read everything, so these rules were not checked against the rest.', '')),
    '# Read each rule, then try the file: sweeper run --dry-run --config FILE',
    'version: 1',
    ...scopeLines(scan.scope),
    'rules:',
    ...blocks.flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines)),
  ];
}
