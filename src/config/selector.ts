import type { Requirement } from '../model/rule';
import { InvalidValue } from '../util/problems';
import { quoted } from '../util/text';

const WORD = '[A-Za-z0-9](?:[-\\w.]{0,61}[A-Za-z0-9])?';
const KEY = new RegExp(`^(?:[a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?/)?${WORD}$`);
const VALUE = new RegExp(`^(?:${WORD})?$`);
const OPERATORS = { '=': 'in', '==': 'in', '!=': 'notin', '>': '>', '<': '<' } as const;
const LONGEST = 10_000;

function split(text: string): Omit<Requirement, 'text'> {
  const set = /^(\S+) (in|notin) ?\((.*)\)$/.exec(text);
  if (set) {
    const [, key = '', operator, values = ''] = set;
    return {
      key,
      operator: operator as 'in' | 'notin',
      values: values.split(',').map((value) => value.trim()),
    };
  }
  const comparison = /^([^ =!<>]+) ?(==?|!=|>|<) ?(.*)$/.exec(text);
  if (comparison) {
    const [, key = '', sign, value = ''] = comparison;
    return { key, operator: OPERATORS[sign as keyof typeof OPERATORS], values: [value] };
  }
  return { key: text.replace(/^! ?/, ''), operator: text.startsWith('!') ? 'absent' : 'exists', values: [] };
}

function parseRequirement(text: string): Requirement {
  const { key, operator, values } = split(text);
  const valid = operator === '>' || operator === '<' ? /^\d{1,15}$/ : VALUE;
  if (!KEY.test(key) || !values.every((value) => valid.test(value))) {
    throw new InvalidValue(
      `${quoted(text)} is not a label requirement: write key, !key, key=a, key!=a or key in (a,b)`,
    );
  }
  return { key, operator, values, text };
}

/** Parses a label selector as kubectl does. */
export function parseSelector(text: string): Requirement[] {
  if (text.trim() === '') throw new InvalidValue('is empty, which would select everything: name a label');
  if (text.length > LONGEST) throw new InvalidValue(`is too long: use at most ${LONGEST} characters`);
  const commaOutsideBrackets = /,(?![^()]*\))/;
  return text.split(commaOutsideBrackets).map((part) => parseRequirement(part.trim().replace(/\s+/g, ' ')));
}

/** Whether an object with no labels at all meets it. */
export function isNegation({ operator }: Requirement): boolean {
  return operator === 'notin' || operator === 'absent';
}
