import { type ASTNode, Environment, ParseError } from '@marcbachmann/cel-js';
import { InvalidValue } from '../util/problems';
import { printable } from '../util/text';

export function refuse(problem: string, fix: string): never {
  throw new InvalidValue(printable(`does not compile (${problem.replace(/\s+/g, ' ')}): ${fix}`));
}

export function childrenOf(node: ASTNode): ASTNode[] {
  if (node.op === 'value') return [];
  return [node.args as unknown].flat(3).filter((child): child is ASTNode => typeof child === 'object');
}

const STRING_OR_COMMENT = /('''|"""|'|")(?:\\.|(?!\1)[^\\])*\1|\/\/[^\n]*/gs;
const codeIn = (text: string): string => text.replace(STRING_OR_COMMENT, '');

/** How many more parentheses the code opens than it closes. */
const openIn = (code: string): number => code.split('(').length - code.split(')').length;

/** A node as it was written. Its range leaves out the parentheses around its first and last operands. */
export function textOf({ input, start, end }: ASTNode): string {
  const text = input.slice(start, end);
  let depth = 0;
  let lowest = 0;
  for (const [parenthesis] of codeIn(text).matchAll(/[()]/g)) {
    depth += parenthesis === '(' ? 1 : -1;
    lowest = Math.min(lowest, depth);
  }
  return '('.repeat(-lowest) + text + ')'.repeat(depth - lowest);
}

const RELATIONS = new Set(['<', '<=', '>', '>=', 'in']);

/** Refuses what the library's parser would read differently from Kubernetes'. */
function checkReading(node: ASTNode, source: string): void {
  if (node.op === 'value') {
    const text = source.slice(node.start, node.end);
    if (/^b.*\P{ASCII}/isu.test(text)) refuse(`${text} is not ASCII`, "write bytes('…') instead");
    if (/^r(['"])(?!\1).*\1./i.test(text))
      refuse(`${text} holds its own quote`, 'use the other kind of quote');
  }
  // In CEL, `a == b < c` is `(a == b) < c`. The library binds `<` first.
  if ((node.op === '==' || node.op === '!=') && RELATIONS.has(node.args[1].op)) {
    const between = codeIn(source.slice(node.args[0].end, childrenOf(node.args[1])[1]?.start));
    if (openIn(between.slice(between.indexOf(node.op)).replace(/[\s(]+$/, '')) === 0)
      refuse(`\`${textOf(node)}\` has two comparisons in a row`, 'add parentheses');
  }
  for (const child of childrenOf(node)) checkReading(child, source);
}

/** Operators of other languages. The library's error for one names an unrelated character. */
const FOREIGN_OPERATORS: [RegExp, string][] = [
  [/(?<![.?\w])and\b/i, '&&'],
  [/(?<![.?\w])or\b/i, '||'],
  [/(?<![.?\w])not in\b/i, '!(a in b)'],
  [/(?<![.?\w])not\b/i, '!'],
  [/=~/, 'a.matches(pattern)'],
  [/<>|!==/, '!='],
  [/===|(?<![=!<>])=(?!=)/, '=='],
];

let parser: Environment | undefined;

/** Only the library's parser is used. Its evaluator has JavaScript's numbers, dates, patterns and maps. */
export function parse(source: string): ASTNode {
  parser ??= new Environment({ enableOptionalTypes: true });
  try {
    const { ast } = parser.parse(source);
    checkReading(ast, source);
    return ast;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    for (const [pattern, operator] of FOREIGN_OPERATORS) {
      const [found] = pattern.exec(codeIn(source)) ?? [];
      if (found) refuse(`\`${found}\` is not a CEL operator`, `write ${operator}`);
    }
    return refuse(error.summary, 'check its CEL syntax');
  }
}
