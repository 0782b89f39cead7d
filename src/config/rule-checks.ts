import { CLAIM, CLUSTER_SCOPED, CONFIG_MAP, findSpelled, isSpelled, JOB, SECRET } from '../kube/kinds';
import { resourceOf } from '../model/resources';
import type { Condition } from '../model/rule';
import { nearestTo } from '../util/suggest';
import { durationOf } from '../util/text';
import { findKnownKind } from './presets';
import type { ReportProblem } from './problems';
import type { RuleEntry } from './schema';
import { isNegation } from './selector';
import { isSafeOnSecret } from './shown-field';

/** For these kinds the guards alone can tell that an object is left over. Any other kind needs a `when`. */
const KINDS_WITHOUT_WHEN = [JOB, SECRET, CLAIM, CONFIG_MAP];

const NEVER_READ_OF_SECRETS = ['data', 'stringData', 'immutable'];

function checkSelects(entry: RuleEntry, reportProblem: ReportProblem): void {
  const isNarrowed = 'prefix' in entry || ('selector' in entry && !entry.selector?.every(isNegation));
  if (isNarrowed || ('all' in entry && entry.all !== false)) return;
  if (entry.pattern?.matches('default'))
    reportProblem(
      ['pattern'],
      'is too wide, since it matches the name "default": narrow it, or add a prefix or a selector',
    );
  if ('pattern' in entry) return;
  if ('selector' in entry)
    reportProblem(
      ['selector'],
      'only says what to leave out: add a prefix, or a label that objects must have',
    );
  else reportProblem([], 'selects nothing: give a prefix, a pattern, a selector or a preset');
}

function checkAll({ all, kinds = [], action }: RuleEntry, reportProblem: ReportProblem): void {
  const referable = kinds.filter((spelling) => {
    const kind = findKnownKind(spelling);
    return kind && resourceOf(kind).referable;
  });
  if (all && referable.length > 0 && action !== undefined && action !== 'report')
    reportProblem(
      ['all'],
      `with ${referable.join(', ')} needs \`action: report\`, since no guard sees what a program reads through the API`,
    );
}

function checkAges(entry: RuleEntry, reportProblem: ReportProblem): void {
  const { minAge, preset } = entry;
  const limits = [
    ['the deadline', entry.deadline],
    ['the maximum runtime', entry.maxRuntime],
  ] as const;
  for (const [name, limit] of limits) {
    if (minAge === undefined || limit === undefined || minAge > limit) continue;
    const ages = `the minimum age (${durationOf(minAge)}) must be greater than ${name} (${durationOf(limit)})`;
    reportProblem(
      ['minAge'],
      `${ages}${preset ? ` of the preset ${preset}` : ''}, or running work looks dead: raise it`,
    );
  }
}

function checkKinds(entry: RuleEntry, reportProblem: ReportProblem): void {
  const outside = (entry.kinds ?? []).filter((spelling) => findSpelled(CLUSTER_SCOPED, spelling));
  if (outside.length > 0)
    reportProblem(['kinds'], `only namespaced kinds can be swept: leave out ${outside.join(', ')}`);
  const others = (entry.kinds ?? []).filter(
    (spelling) => !findSpelled(KINDS_WITHOUT_WHEN, spelling) && !outside.includes(spelling),
  );
  if (others.length === 0 || 'when' in entry) return;
  const fix = 'give the rule one in a rules file, or use only jobs, secrets, pvc and configmaps';
  const typo = others.find((spelling) => !findKnownKind(spelling));
  const plurals = KINDS_WITHOUT_WHEN.map(({ plural }) => plural);
  const meant = typo && nearestTo(typo, plurals);
  reportProblem(
    ['kinds'],
    `the kind ${others.join(' or ')} needs a \`when\` condition: ${meant ? `did you mean ${meant}? If not, ` : ''}${fix}`,
  );
}

/** A field that is always hidden looks absent, and the condition would give a wrong answer without an error. */
function checkHiddenAnnotation(entry: RuleEntry, reportProblem: ReportProblem): void {
  for (const key of ['when', 'abandoned'] as const)
    if (entry[key]?.source.includes('last-applied-configuration'))
      reportProblem(
        [key],
        'reads last-applied-configuration, which is always hidden since it may hold credentials: leave that out',
      );
}

/** The top-level fields of `object` that a condition reads, or tests for with `in`. */
function fieldsReadBy({ source, reads }: Condition): (string | undefined)[] {
  const tested = [...source.matchAll(/['"](\w+)['"] ?in object(?! ?[.[\w])/g)].map(([, field]) => field);
  return [...(reads.object ?? []).map(([field]) => field), ...tested];
}

function checkSecretFields({ kinds = [], when, show = [] }: RuleEntry, reportProblem: ReportProblem): void {
  if (!kinds.some((spelling) => isSpelled(SECRET, spelling))) return;
  const read = when ? fieldsReadBy(when) : [];
  const hidden = NEVER_READ_OF_SECRETS.find((field) => read.includes(field));
  if (hidden && !read.includes('kind'))
    reportProblem(
      ['when'],
      `reads object.${hidden}, which is never read of a Secret: give Secrets their own rule, or test object.kind first`,
    );
  for (const field of show.filter((shown) => !isSafeOnSecret(shown)))
    reportProblem(
      ['show'],
      `${field.text} is never shown of a Secret: show its labels, or give Secrets their own rule`,
    );
}

function checkOwnedBy({ kinds = [], ownedBy }: RuleEntry, reportProblem: ReportProblem): void {
  if (ownedBy && ownedBy.name.path[0] !== 'metadata' && kinds.some((spelling) => isSpelled(SECRET, spelling)))
    reportProblem(
      ['ownedBy', 'name'],
      `${ownedBy.name.text} cannot name the owner of a Secret: use a label or an annotation`,
    );
}

function checkPairs(entry: RuleEntry, reportProblem: ReportProblem): void {
  if (entry.keepLastBy && !('keepLast' in entry))
    reportProblem(['keepLastBy'], 'needs keepLast: add it, or leave this out');
  if (entry.deleteAbandoned && !entry.preset && !('abandoned' in entry))
    reportProblem(
      ['deleteAbandoned'],
      'needs an `abandoned` condition: use a preset that has one, or add it in a rules file',
    );
}

/** Checks the keys of a rule against each other. */
export function checkRule(entry: RuleEntry, reportProblem: ReportProblem): void {
  for (const check of [
    checkSelects,
    checkAll,
    checkAges,
    checkKinds,
    checkHiddenAnnotation,
    checkSecretFields,
    checkOwnedBy,
    checkPairs,
  ])
    check(entry, reportProblem);
}
