import { CLAIM, CONFIG_MAP, isSpelled, JOB, type Kind, POD, SECRET } from '../kube/kinds';
import { appliesIn, ownerKindsOf, type SpelledRule } from '../model/rule';
import { findKnownKind } from './presets';

const idOf = (spelling: string): string => findKnownKind(spelling)?.id ?? spelling.toLowerCase();
const hasKind = ({ kinds }: SpelledRule, ...wanted: Kind[]): boolean =>
  kinds.some((spelling) => wanted.some((kind) => isSpelled(kind, spelling)));

/** For each key, whether it does anything in a rule, and what it needs for that. */
const KEY_EFFECTS: [keyof SpelledRule, (rule: SpelledRule) => boolean, string][] = [
  ['maxRuntime', (rule) => hasKind(rule, JOB), 'Jobs, and otherwise only sets a lower limit for minAge'],
  ['neverStarted', (rule) => hasKind(rule, JOB), 'Jobs'],
  ['abandoned', (rule) => hasKind(rule, JOB, POD), 'pods or Jobs'],
  [
    'deleteAbandoned',
    (rule) => hasKind(rule, POD) && rule.action === 'delete' && rule.abandoned !== undefined,
    'pods in a rule that deletes and has `abandoned`',
  ],
  [
    'deleteBoundClaims',
    (rule) =>
      hasKind(rule, CLAIM) ||
      rule.kinds.some((kind) => !hasKind({ ...rule, kinds: [kind] }, JOB, POD, SECRET, CONFIG_MAP)),
    'PVCs, or kinds that own them',
  ],
];

function coversNamespaces(earlier: SpelledRule, { namespaces = ['*'] }: SpelledRule): boolean {
  return namespaces.every((own) => appliesIn(earlier, own));
}

/** Whether `earlier` decides for every object of one kind that `later` selects. */
function alwaysDecides(earlier: SpelledRule, later: SpelledRule, kind: string): boolean {
  const { when, kinds, prefixes, pattern, selector } = earlier;
  const coversPrefixes =
    later.prefixes.length > 0 && later.prefixes.every((own) => prefixes.some((each) => own.startsWith(each)));
  return (
    (when?.source ?? 'true') === 'true' &&
    kinds.map(idOf).includes(idOf(kind)) &&
    coversNamespaces(earlier, later) &&
    (prefixes.length === 0 || coversPrefixes) &&
    (!pattern || pattern.source === later.pattern?.source) &&
    selector.every(({ text }) => later.selector.some((own) => own.text === text))
  );
}

/** What `sweeper validate` points out in rules that are valid. */
export function lintRules(rules: readonly SpelledRule[]): string[] {
  return rules.flatMap((rule, index) => {
    const deciding = rule.kinds.map(
      (kind) => rules.slice(0, index).find((each) => alwaysDecides(each, rule, kind))?.name,
    );
    const unknown = [...rule.kinds, ...ownerKindsOf(rule)].filter((spelling) => !findKnownKind(spelling));
    // A key beside a preset goes to all its rules, and is useful if one of them can use it.
    const siblings = rules.filter(
      (each) => each === rule || (rule.preset !== undefined && each.preset === rule.preset),
    );
    const idle = KEY_EFFECTS.filter(
      ([key, hasEffect]) => rule[key] && !siblings.some(hasEffect) && !(rule.preset && key === 'maxRuntime'),
    );
    return [
      deciding.includes(undefined)
        ? []
        : `it never decides, because the earlier rule ${[...new Set(deciding)].join(' or ')} always does: put it first, or narrow that one`,
      idle.map(([key, , needs]) => `${key} does nothing here: it is for ${needs}`),
      unknown.map((kind) => `the kind ${kind} is not known without a cluster: check it with --dry-run`),
    ]
      .flat()
      .map((message) => `rule ${rule.name}: ${message}`);
  });
}
