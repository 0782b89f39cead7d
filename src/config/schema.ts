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
  name: text.describe(
    'The name of the rule in reports and Events. The default is the name in the preset, or rule-1, rule-2 and so on.',
  ),
  preset: presetName.describe(
    'Built-in rules to start from. Each other key replaces that key in all rules of the preset, so it can also select more.',
  ),
  kinds: listOf(kind).describe(
    'Namespaced kinds, in any spelling that kubectl accepts and that fits one API group. The default is Jobs, Secrets and PVCs.',
  ),
  namespaces: listOf(namespacePattern).describe(
    'Limits the rule to these namespaces of the run. A `*` matches any characters.',
  ),
  prefix: listOf(prefix).describe('Selects names that start with any of these.'),
  pattern: parsedBy((source) => ({ source, matches: compileWholeMatch(source) })).describe(
    'Selects objects whose whole name matches this RE2 regular expression.',
  ),
  all: trueOrFalse.describe(
    'Selects every object of the listed kinds. For Secrets, ConfigMaps, PVCs, Services and ServiceAccounts, the action must be `report`.',
  ),
  selector: selector.describe('Selects by labels, as kubectl does.'),
  minAge: duration.describe(
    'How long an object must have been idle. It must be greater than `deadline` and `maxRuntime`. The default is 1h.',
  ),
  deadline: duration.describe(
    "The deadline that the job system sets on a job's pod. It is only a lower limit for `minAge`.",
  ),
  maxRuntime: duration.describe(
    "The job system's time limit for a job. It allows deleting unfinished Jobs that have stopped running.",
  ),
  neverStarted: duration.describe('Also deletes Jobs in which no container started within this time.'),
  grace: duration.describe(
    'Sets a grace mark first, and deletes the object only if it is still dead after this time.',
  ),
  keepLast: z
    .int({ error: KEEP_LAST })
    .min(1, KEEP_LAST)
    .max(1e9, KEEP_LAST)
    .describe('Keeps this number of the newest objects in each series.'),
  keepLastBy: listOf(parsedBy(parseShownField)).describe(
    'The fields whose values define a series for `keepLast`.',
  ),
  group: parsedBy(parseGroup).describe(
    'A JavaScript regular expression. Objects whose names give the same match are one group.',
  ),
  references: oneOf(REFERENCE_LEVELS).describe(
    'Which kinds are read to find what uses an object: `jobs`, `all` (the default) or `complete`.',
  ),
  deleteBoundClaims: trueOrFalse.describe(
    'Deletes an unused bound PVC even if it does not belong to a Job that this run deletes.',
  ),
  when: parsedBy(compileCondition).describe(
    'A CEL condition that the object must meet. It is required for all kinds except Jobs, Secrets, PVCs and ConfigMaps.',
  ),
  abandoned: parsedBy(compileCondition).describe(
    'A CEL condition. An active pod or an unfinished Job that meets it is reported.',
  ),
  deleteAbandoned: trueOrFalse.describe(
    'Deletes abandoned pods that have no controller and own no active pod.',
  ),
  reason: text
    .max(500, 'is too long: use at most 500 characters')
    .describe(
      "The message for the reasons `matched` and `abandoned`. For other reasons, it is added to sweeper's own message.",
    ),
  show: listOf(parsedBy(parseShownField), 0).describe(
    'Fields to copy into the reason, the report and the Event.',
  ),
  ownedBy: ownedBy.describe(
    'The kind of an owner that has no owner reference, and the field that holds its name.',
  ),
  allowOwners: listOf(kind, 0).describe(
    'The object is deleted even if an owner of these kinds exists. Write Kind or Kind.group.',
  ),
  allowNamedBy: listOf(kind, 0).describe(
    'The object is deleted even if an object of these kinds contains its name.',
  ),
  allowManaged: trueOrFalse.describe(
    'Also deletes unused objects that a deployment tool manages, such as Helm, Argo CD, Flux or Terraform.',
  ),
  requires: listOf(kind, 0).describe(
    'Kinds that show that a system is installed. The run warns if the cluster has none of them.',
  ),
  action: oneOf(ACTIONS).describe(
    'What to do with an object that no guard keeps: `delete` (the default), `report` or `nudge`.',
  ),
};

/** The keys at the top of a rules file. */
export const FILE_KEYS = {
  $schema: text.describe('The path of the JSON Schema, for editors.'),
  version: z
    .literal(1, 'must be the number 1, without quotes: a later version needs a later sweeper')
    .describe('The format of this file. It must be 1.'),
  namespaces: listOf(namespace).describe('The namespaces to sweep.'),
  allNamespaces: trueOrFalse.describe(
    'Sweeps all namespaces except the system namespaces and the excluded ones.',
  ),
  namespaceSelector: selector.describe('Sweeps the namespaces that have these labels.'),
  excludeNamespaces: listOf(namespacePattern, 0).describe(
    'The namespaces that are never swept. A `*` matches any characters.',
  ),
  rules: z
    .array(z.unknown(), 'must be a list: start each rule with a dash')
    .min(1, 'is an empty list: add a rule, such as "- preset: sourcegraph"')
    .describe('The rules. If several select an object, the first one whose `when` is true decides.'),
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

function describeUnknownKey(key: string, shape: Shape): string {
  if (Object.hasOwn(RULE_KEYS, key)) return 'is a key of a rule: set it on each rule';
  if (Object.hasOwn(FILE_KEYS, key)) return 'is not a key of a rule: set it at the top of the file';
  return `unknown key: ${suggestionFor(key, Object.keys(shape))}`;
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
    else reportProblem([key], describeUnknownKey(key, shape));
  }
  return parsed as Parsed<S>;
}
