import { describeFailure } from '../kube/errors';
import { distinctKinds, guessKind, type Kind, splitSpelling, withId } from '../kube/kinds';
import type { Rule, SpelledRule } from '../model/rule';
import type { Problems } from '../util/problems';
import { ConfigError } from './problems';

/** The kinds that a spelling may mean, one for each API group. */
export type KindFinder = (spelling: string) => Promise<Kind[]>;

/** A kind that is needed is not in the cluster. */
export class UnservedKind extends Error {}

function describeUnserved(kinds: string, preset?: string): string {
  const fix = preset
    ? `the preset ${preset} is for a system that is not installed here, so check --context or drop the preset`
    : 'check the spelling with kubectl api-resources';
  return `the cluster does not serve ${kinds}: ${fix}`;
}

/** The one kind that a spelling means. kubectl would pick one of several, which is not safe for deleting. */
export async function resolveKind(spelling: string, find: KindFinder, preset?: string): Promise<Kind> {
  const found = await find(spelling);
  const [kind] = found;
  if (!kind) throw new UnservedKind(describeUnserved(spelling, preset));
  if (found.length > 1)
    throw new ConfigError([`${spelling} is ambiguous: write ${found.map(({ id }) => id).join(' or ')}`]);
  return kind;
}

/** Only a capital letter tells a kind's name from its plural. */
function unservedKind(spelling: string): Kind {
  const [name = ''] = spelling.split('.');
  const group = splitSpelling(spelling).qualifier.replace(/^v\d\w*(\.|$)/, '');
  const guessed = guessKind(`${group}/`, name);
  return /^[A-Z]/.test(name) ? guessed : withId({ ...guessed, plural: name });
}

/** A kind that is not served keeps the rule's objects, and does not stop the other rules. */
async function resolveOwnedBy({ ownedBy }: SpelledRule, find: KindFinder): Promise<Rule['ownedBy']> {
  if (!ownedBy) return undefined;
  try {
    return { ...ownedBy, kind: await resolveKind(ownedBy.kind, find) };
  } catch (error) {
    if (!(error instanceof UnservedKind)) throw error;
    return { ...ownedBy, kind: unservedKind(ownedBy.kind) };
  }
}

export function resolveRules(rules: readonly SpelledRule[], find: KindFinder): Promise<Rule[]> {
  return Promise.all(
    rules.map(async (rule) => {
      const kinds = await Promise.all(rule.kinds.map((spelling) => resolveKind(spelling, find, rule.preset)));
      const outside = kinds.filter((kind) => !kind.namespaced).map(({ id }) => id);
      if (outside.length > 0) {
        throw new ConfigError([
          `rule ${rule.name}: only namespaced kinds can be swept: leave out ${outside.join(', ')}`,
        ]);
      }
      return { ...rule, kinds: distinctKinds(kinds), ownedBy: await resolveOwnedBy(rule, find) };
    }),
  );
}

/** A rule for pods selects nothing if its system is not installed. Without a warning, that looks like a clean cluster. */
export async function warnOfMissingSystems(
  rules: readonly Rule[],
  find: KindFinder,
  problems: Problems,
): Promise<void> {
  for (const { name, preset, requires } of rules.filter((rule) => rule.requires.length > 0)) {
    try {
      if ((await Promise.all(requires.map(find))).flat().length === 0)
        problems.warn(describeUnserved(requires.join(' or '), preset));
    } catch (error) {
      const what = preset ? `the preset ${preset}` : `the rule ${name}`;
      problems.warn(describeFailure(`tell whether the system of ${what} is installed`, error));
    }
  }
}
