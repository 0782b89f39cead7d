import * as z from 'zod';
import { InvalidValue } from '../util/problems';
import { quoted } from '../util/text';
import { DURATION_PATTERN, durationAdvice, parseDuration } from '../util/time';
import { parseSelector } from './selector';

/** The kinds of value that flags, variables and the rules file share. */

const EMPTY = 'is empty: give a value, and check for an unset shell variable';

function whyNotText(input: unknown): string {
  if (input === undefined) return 'is missing: add it';
  return input === null ? EMPTY : 'must be text: write it on one line, in quotes';
}

export const text = z
  .string({ error: ({ input }) => whyNotText(input) })
  .min(1, { error: EMPTY, abort: true });

export const trueOrFalse = z.boolean({ error: 'must be true or false, without quotes' });

/** Runs a parser as part of a schema. */
export function parsedBy<T>(parse: (input: string) => T, base: z.ZodString = text): z.ZodType<T, string> {
  return base.transform((input, context) => {
    try {
      return parse(input);
    } catch (error) {
      if (!(error instanceof InvalidValue)) throw error;
      context.addIssue({ code: 'custom', message: error.message });
      return z.NEVER;
    }
  });
}

function matching(pattern: RegExp, problem: string): z.ZodString {
  return text.regex(pattern, { error: ({ input }) => `${quoted(String(input))} ${problem}` });
}

export function oneOf<const T extends readonly string[]>(choices: T): z.ZodType<T[number]> {
  return z.enum(choices, { error: `must be one of ${choices.join(', ')}` });
}

/** A list, or its only entry alone. */
export function listOf<T>(entry: z.ZodType<T>, fewest = 1): z.ZodType<T[]> {
  const list = z.array(entry).min(fewest, 'is an empty list: add an entry');
  // A union would do, but its errors do not say which entry is wrong.
  return z.preprocess((input) => [input].flat(), list).meta({ orSingleEntry: true });
}

export const duration = parsedBy(
  parseDuration,
  z.string({ error: ({ input }) => durationAdvice(input) }).meta({ pattern: DURATION_PATTERN }),
);

export const selector = parsedBy(parseSelector);

export const prefix = matching(
  /^[^\s*/,]+$/,
  'cannot start a name: write it plainly, with no wildcard, space or slash',
);

export const namespace = matching(
  /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/,
  'is not a namespace: use lower-case letters, digits and dashes',
);

export const namespacePattern = matching(
  /^[a-z0-9*]([-a-z0-9*]{0,61}[a-z0-9*])?$/,
  'is not a namespace: use lower-case letters, digits, dashes, and * for any characters',
);

export const kind = matching(
  /^[A-Za-z][-A-Za-z0-9.]*$/,
  'is not a kind: write one such as pvc, Secret or jobs.batch',
);
