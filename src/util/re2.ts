import type { RE2JS } from 're2js';
import { printable, quoted } from './printable';
import { loadRe2js } from './load-re2js.cjs';
import { InvalidValue } from './problems';

/** Compiling takes time and memory in proportion to the length. */
const LONGEST_PATTERN = 10_000;

export function compileRe2(source: string): RE2JS {
  const shown = printable(quoted(source));
  if (source.length > LONGEST_PATTERN)
    throw new InvalidValue(`${shown} is too long: use at most ${LONGEST_PATTERN} characters`);
  const library = loadRe2js();
  try {
    return library.RE2JS.compile(source);
  } catch (error) {
    if (!(error instanceof library.RE2JSSyntaxException)) throw error;
    const fix = /\(\?<?[=!]|\\[1-9k]/.test(source)
      ? 'write it without lookarounds and backreferences'
      : 'correct it, and put \\ before a character that is meant literally';
    throw new InvalidValue(`${shown} is not an RE2 pattern (${error.getDescription()}): ${fix}`);
  }
}

/** Characters, classes, their repeats, and groups that are at most optional. JavaScript reads these as RE2 does. */
const SIMPLE_PATTERN = /^(?:(?:[-a-z0-9.]|\\\.|\[[-a-z0-9]+\])(?:[+*?]|\{[1-9]\d?\})?|\((?!\?)|\)\??|\|)*$/;
const LONGEST_NAME = 253;
const MOST_ATTEMPTS = 2 ** 12;

/** re2js is slow, so a JavaScript pattern rejects names first, if that pattern cannot backtrack much. */
function prefilterFor(source: string): RegExp | undefined {
  const attempts = (source.match(/[+*?|]/g) ?? []).reduce(
    (product, sign) => product * ('+*'.includes(sign) ? LONGEST_NAME : 2),
    1,
  );
  return attempts <= MOST_ATTEMPTS && SIMPLE_PATTERN.test(source)
    ? new RegExp(`^(?:${source})$`, 'su')
    : undefined;
}

/** Compiles an RE2 pattern that must match all of a text. */
export function compileWholeMatch(source: string): (text: string) => boolean {
  const pattern = compileRe2(source);
  const prefilter = prefilterFor(source);
  return (text) => (text.length > LONGEST_NAME || prefilter?.test(text) !== false) && pattern.testExact(text);
}
