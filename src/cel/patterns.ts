import type { RE2JS } from 're2js';
import { printable, quoted } from '../util/printable';
import { InvalidValue } from '../util/problems';
import { compileRe2 } from '../util/re2';
import { spend, spendCpuTime } from './budget';
import { cached } from './cache';
import { fail } from './values';

interface Pattern {
  matches(text: string): boolean;
  /** The first match, or the empty string. */
  find(text: string): string;
  readonly notice?: string;
}

/** A match that can take more comparisons than this gets a time limit. re2js takes far longer for each. */
const MOST_COMPARISONS = { re2: 20_000, javaScript: 1_000_000 };

function re2Pattern(source: string): Pattern {
  let intact: RE2JS | undefined = compileRe2(source);
  const size = intact.programSize();
  spend(size);
  const run = <T>(text: string, match: (compiled: RE2JS) => T): T =>
    spendCpuTime(text.length * size > MOST_COMPARISONS.re2, () => {
      // A match that is stopped halfway may leave wrong data in the library's caches, so they are not used again.
      const compiled = intact ?? compileRe2(source);
      intact = undefined;
      const result = match(compiled);
      intact = compiled;
      return result;
    });
  return {
    matches: (text) => run(text, (compiled) => compiled.test(text)),
    find: (text) =>
      run(text, (compiled) => {
        const matcher = compiled.matcher(text);
        return matcher.find() ? (matcher.group() ?? '') : '';
      }),
  };
}

/** A lookaround or a backreference in the first group. Other escapes and classes are matched to skip them. */
const JAVASCRIPT_ONLY = /(\(\?<?[=!]|\\[1-9]\d*|\\k<\w+>)|\\.|\[(?:\\.|[^\\\]])*\]/gs;
/** What JavaScript would read as plain characters, in the first group. */
const RE2_ONLY = /(\\[AzpPQa]|\\x\{|\[:\^?[a-z]+:\])|\\./gs;

/** An upper bound for the work of a JavaScript pattern on a text. A repeated group has none. */
function mostComparisons(source: string, { length }: string): number {
  if (/\)[*+{]/.test(source)) return Infinity;
  const repeats = source.match(/[*+{]|\\[1-9k]/g)?.length ?? 0;
  const choices = source.match(/[?|]/g)?.length ?? 0;
  return source.length * (length + 1) ** (repeats + 1) * 2 ** choices;
}

function javaScriptPattern(source: string, refusal: InvalidValue): Pattern {
  const shown = printable(quoted(source));
  const rest = source.replace(JAVASCRIPT_ONLY, (token, special?: string) => {
    if (!special) return token;
    return special.startsWith('(') ? '(?:' : '(?:)';
  });
  let compiled: RegExp;
  try {
    compileRe2(rest);
    compiled = new RegExp(source);
  } catch {
    throw refusal;
  }
  const re2Only = [...source.matchAll(RE2_ONLY)].find(([, token]) => token)?.[0];
  if (re2Only)
    throw new InvalidValue(
      `${shown} has a lookaround or a backreference, which RE2 lacks, and ${re2Only}, which JavaScript lacks: remove one of them`,
    );
  const exec = (text: string): RegExpExecArray | null =>
    spendCpuTime(mostComparisons(source, text) > MOST_COMPARISONS.javaScript, () => compiled.exec(text));
  return {
    matches: (text) => exec(text) !== null,
    find: (text) => exec(text)?.[0] ?? '',
    notice: `the pattern ${shown} runs as JavaScript, because RE2 has no lookarounds or backreferences: Kubernetes would refuse it, and it can be slow`,
  };
}

/** A pattern that is written in the expression. */
export function literalPattern(source: string): Pattern {
  try {
    return re2Pattern(source);
  } catch (error) {
    if (!(error instanceof InvalidValue)) throw error;
    return javaScriptPattern(source, error);
  }
}

/** A pattern that may come from an object. It never runs as JavaScript, which can backtrack. */
export const computedPattern = cached((source): Pattern => {
  try {
    return re2Pattern(source);
  } catch {
    return fail('expected an RE2 pattern');
  }
});
