import type { RE2JS } from 're2js';
import { InvalidValue } from '../util/problems';
import { compileRe2 } from '../util/re2';
import { printable, quoted } from '../util/text';
import { spend, spendCpuTime } from './budget';
import { cached } from './cache';
import { fail } from './values';

interface Pattern {
  matches(text: string): boolean;
  /** The first match, or the empty string. */
  find(text: string): string;
  readonly notice?: string;
}

/** RE2 takes at most this many comparisons for each step. A match that can take more steps gets a time limit. */
const COMPARISONS_PER_STEP = 10;
const MOST_COUNTED_STEPS = 2000;

function re2Pattern(source: string): Pattern {
  let intact: RE2JS | undefined = compileRe2(source);
  const size = intact.programSize();
  spend(size);
  const run = <T>(text: string, match: (compiled: RE2JS) => T): T => {
    const steps = (text.length * size) / COMPARISONS_PER_STEP;
    const attempt = (): T => {
      // A match that is stopped halfway may leave wrong data in the library's caches, so they are not used again.
      const compiled = intact ?? compileRe2(source);
      intact = undefined;
      const result = match(compiled);
      intact = compiled;
      return result;
    };
    spend(Math.min(steps, MOST_COUNTED_STEPS));
    return steps > MOST_COUNTED_STEPS ? spendCpuTime(attempt) : attempt();
  };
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
  const exec = (text: string): RegExpExecArray | null => spendCpuTime(() => compiled.exec(text));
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
