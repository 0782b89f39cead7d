import { quoted } from '../util/text';
import type { RuleEntry } from './schema';

/** Only the names of RBAC objects may have capital letters and underscores. */
const hasFreeNames = ({ kinds = [] }: RuleEntry): boolean => kinds.some((kind) => /^role/i.test(kind));

function prefixNotices(entry: RuleEntry): string[] {
  return (hasFreeNames(entry) ? [] : (entry.prefix ?? [])).flatMap((prefix) => {
    const meant = prefix
      .toLowerCase()
      .replaceAll('_', '-')
      .replace(/[^a-z0-9.-]/g, '');
    return meant === prefix
      ? []
      : `no name can start with ${quoted(prefix)}, since names have only a-z, 0-9, - and dots: write ${quoted(meant)}`;
  });
}

/** Escapes, character classes and the starts of special groups, in which no character stands for itself. */
const NOT_LITERAL = /\\[pP]\{\w+\}|\\.|\[(?:\[:\w+:\]|\\.|[^\]])*\]|\(\?(?:P?<\w+>|\w*)/g;

function patternNotice(entry: RuleEntry): string | undefined {
  const source = entry.pattern?.source ?? '';
  const literal = source.replace(NOT_LITERAL, ({ length }) => ' '.repeat(length));
  const pattern = `the pattern ${quoted(source)}`;
  if (/[\w-]\*/.test(literal)) {
    const meant = source.replace(/\*/g, (star, at: number) =>
      /[\w-]/.test(literal.charAt(at - 1)) ? '.*' : star,
    );
    return `${pattern} is a regular expression, in which * repeats the character before it: for any characters, write ${quoted(meant)}`;
  }
  if (literal.endsWith('-')) return `${pattern} must match the whole name: write ${quoted(`${source}.*`)}`;
  if (/[A-Z]/.test(literal) && !/\(\?i|\\x/.test(source) && !hasFreeNames(entry))
    return `${pattern} has capital letters, and names have none: write them in lower case`;
  return undefined;
}

function fieldNotices({ show = [], keepLastBy = [], ownedBy }: RuleEntry): string[] {
  return [...show, ...keepLastBy, ...(ownedBy ? [ownedBy.name] : [])]
    .filter(({ text }) => text.startsWith('object.'))
    .map(
      ({ text }) => `only a condition starts a field with "object.": write ${text.slice('object.'.length)}`,
    );
}

/** Notices for values that are valid, and cannot do what their author meant. */
export function wrongFormsIn(entry: RuleEntry): string[] {
  return [...prefixNotices(entry), patternNotice(entry) ?? [], ...fieldNotices(entry)].flat();
}
