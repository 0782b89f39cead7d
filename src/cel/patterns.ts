import { printable, quoted } from '../util/printable';
import { InvalidValue } from '../util/problems';
import { compileRe2 } from '../util/re2';
import { cached } from './cache';
import { fail } from './values';

export interface Pattern {
  matches(text: string): boolean;
  /** The first match, or the empty string. */
  find(text: string): string;
  readonly notice?: string;
}

function re2Pattern(source: string): Pattern {
  const compiled = compileRe2(source);
  return {
    matches: (text) => compiled.test(text),
    find(text) {
      const matcher = compiled.matcher(text);
      return matcher.find() ? (matcher.group() ?? '') : '';
    },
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
  return {
    matches: (text) => compiled.test(text),
    find: (text) => compiled.exec(text)?.[0] ?? '',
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

/** A pattern that may come from an object. It never runs as JavaScript, whose time has no bound. */
export const computedPattern = cached((source): Pattern => {
  try {
    return re2Pattern(source);
  } catch {
    return fail('expected an RE2 pattern');
  }
});
