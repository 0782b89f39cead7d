import * as z from 'zod';
import { isRecord } from '../kube/objects';
import { ACTIONS, REFERENCE_LEVELS } from '../model/rule';
import { InvalidValue, messageOf } from '../util/problems';
import { compileWholeMatch } from '../util/re2';
import { suggestionFor } from '../util/suggest';
import { quoted } from '../util/text';
import { compileCondition } from './condition';
import { PRESET_NAMES } from './presets';
import { below, type KeyPath, type ReportProblem } from './problems';
import { parseShownField } from './shown-field';
import {
  duration,
  kind,
  listOf,
  namespace,
  namespacePattern,
  oneOf,
  parsedBy,
  prefix,
  selector,
  text,
  trueOrFalse,
} from './values';

function parseGroup(source: string): RegExp {
  try {
    return new RegExp(source);
  } catch (error) {
    throw new InvalidValue(`${messageOf(error)}: write a JavaScript regular expression, without the slashes`);
  }
}

const KEEP_LAST = 'must be a whole number from 1 on, without quotes';

const OWNED_BY_EXAMPLE = `{ kind: Pod, name: "metadata.labels['runner-pod']" }`;

const ownedBy = z.strictObject(
  { kind, name: parsedBy(parseShownField) },
  { error: `must be a map with only the keys kind and name, such as ${OWNED_BY_EXAMPLE}` },
);

const presetName = z.enum(PRESET_NAMES as [string], {
  error: ({ input }) => {
    const name = typeof input === 'string' ? input : '';
    return `there is no preset ${quoted(name)}: ${suggestionFor(name, PRESET_NAMES)}`;
  },
});

// Stryker disable StringLiteral: descriptions, which generated.test.ts holds to the published schema
/** The keys of one rule. The JSON Schemas for editors and for the chart are generated from these. */
export const RULE_KEYS = {
  name: text.describe('What reports and Events call the rule.'),
  preset: presetName.describe("Built-in rules to start from. The other keys replace the preset's own."),
  kinds: listOf(kind).describe('Namespaced kinds, in any spelling that kubectl takes.'),
  namespaces: listOf(namespacePattern).describe(
    "Applies the rule only in these of the run's namespaces. A * stands for any characters.",
  ),
  prefix: listOf(prefix).describe('Selects names that start with any of these.'),
  pattern: parsedBy((source) => ({ source, matches: compileWholeMatch(source) })).describe(
    'Selects names that this RE2 expression matches whole.',
  ),
  all: trueOrFalse.describe(
    'Selects every object of the listed kinds. With Secrets and the like, only to report.',
  ),
  selector: selector.describe('Selects by labels, as kubectl does.'),
  minAge: duration.describe('How long an object must have been idle. Above deadline and maxRuntime.'),
  deadline: duration.describe("The deadline that the job system puts on a job's pod."),
  maxRuntime: duration.describe('The wall time after which the job system gives a job up.'),
  neverStarted: duration.describe('Also sweeps Jobs in which no container started within this time.'),
  grace: duration.describe('Marks first, and deletes only what is still dead this much later.'),
  keepLast: z
    .int({ error: KEEP_LAST })
    .min(1, KEEP_LAST)
    .max(1e9, KEEP_LAST)
    .describe('Keeps the newest so many of each series.'),
  keepLastBy: listOf(parsedBy(parseShownField)).describe(
    'Fields whose values make a series, in place of the owner or the name.',
  ),
  group: parsedBy(parseGroup).describe(
    'A regular expression. Names with the same match are one piece of work.',
  ),
  references: oneOf(REFERENCE_LEVELS).describe('How far to look for what uses or depends on an object.'),
  deleteBoundClaims: trueOrFalse.describe(
    'Lets a bound PVC go even when no Job of this run accounts for it.',
  ),
  when: parsedBy(compileCondition).describe(
    'A CEL expression over object, owners, pods and now. It only narrows.',
  ),
  abandoned: parsedBy(compileCondition).describe(
    'A CEL expression. An active pod or an unfinished Job for which it holds is reported.',
  ),
  deleteAbandoned: trueOrFalse.describe(
    'Deletes abandoned pods that have no controller and own no active pod.',
  ),
  reason: text
    .max(500, 'is too long: use at most 500 characters')
    .describe('The sentence that says why the rule acts.'),
  show: listOf(parsedBy(parseShownField), 0).describe(
    'Fields to copy into the reason, the report and the Event.',
  ),
  ownedBy: ownedBy.describe(
    'The kind of an owner that has no owner reference, and the field that holds its name.',
  ),
  allowOwners: listOf(kind, 0).describe('Kinds of owner that do not keep an object, as Kind or Kind.group.'),
  allowNamedBy: listOf(kind, 0).describe('Kinds that do not keep an object by having its name in a string.'),
  allowManaged: trueOrFalse.describe(
    'Ignores the marks by which tools such as Helm, Argo CD, Flux and Terraform show that they manage an object.',
  ),
  requires: listOf(kind, 0).describe(
    'Kinds that show that a system is installed. With none of them, the run warns.',
  ),
  action: oneOf(ACTIONS).describe('What to do with an object that nothing keeps.'),
};

/** The keys at the top of a rules file. */
export const FILE_KEYS = {
  $schema: text.describe('For editors.'),
  version: z
    .literal(1, 'must be the number 1, without quotes: a later version needs a later sweeper')
    .describe('The format of this file.'),
  namespaces: listOf(namespace).describe('Where to sweep.'),
  allNamespaces: trueOrFalse.describe('Sweeps every namespace but the excluded and the system ones.'),
  namespaceSelector: selector.describe('Sweeps the namespaces that have these labels.'),
  excludeNamespaces: listOf(namespacePattern, 0).describe(
    'Where never to sweep. A * stands for any characters.',
  ),
  rules: z
    .array(z.unknown(), 'must be a list: start each rule with a dash')
    .min(1, 'is an empty list: add a rule, such as "- preset: sourcegraph"')
    .describe('When several rules select an object, the first whose `when` holds decides.'),
};
// Stryker restore StringLiteral

type Shape = Record<string, z.ZodType>;

/** A key whose value is wrong is present and undefined, so that no default takes its place. */
export type Parsed<S extends Shape> = { [Key in keyof S]?: z.output<S[Key]> };
export type RuleEntry = Parsed<typeof RULE_KEYS>;

/** Returns the value. If it is wrong, this reports the problem and returns undefined. */
export function parseValue<T>(
  schema: z.ZodType<T>,
  input: unknown,
  reportProblem: ReportProblem,
): T | undefined {
  const result = schema.safeParse(input);
  for (const { path, message } of result.error?.issues ?? []) {
    // A single entry that stands for a list has no index.
    const keys = Array.isArray(input) ? path : path.filter((key) => typeof key === 'string');
    reportProblem(keys as KeyPath, message);
  }
  return result.data;
}

/** Checks each key by itself, so that one mistake hides no other. */
export function parseKeys<S extends Shape>(
  shape: S,
  input: unknown,
  reportProblem: ReportProblem,
): Parsed<S> | undefined {
  if (!isRecord(input)) {
    reportProblem([], 'must be a map: write each setting as "key: value"');
    return undefined;
  }
  const parsed: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(input)) {
    const schema = Object.hasOwn(shape, key) ? shape[key] : undefined;
    if (schema) parsed[key] = parseValue(schema, value, below(reportProblem, key));
    else reportProblem([key], `unknown key: ${suggestionFor(key, Object.keys(shape))}`);
  }
  return parsed as Parsed<S>;
}
