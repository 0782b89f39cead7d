import type { ASTNode } from '@marcbachmann/cel-js';
import { isQuantifier } from './macros';
import { childrenOf } from './syntax';

type Variable = keyof Reads;
type Scope = ReadonlyMap<string, Variable>;

function listNamedBy(node: ASTNode | undefined): Variable | undefined {
  return node?.op === 'id' && (node.args === 'owners' || node.args === 'pods') ? node.args : undefined;
}

function listCountedBy(node: ASTNode): Variable | undefined {
  if (node.op === 'call' && node.args[0] === 'size') return listNamedBy(node.args[1][0]);
  return node.op === 'rcall' && node.args[0] === 'size' ? listNamedBy(node.args[1]) : undefined;
}

/** `a.b['c']` as its first name and the keys after it. */
function chainOf(node: ASTNode): { root: string; path: FieldPath } | undefined {
  const extend = (parent: ASTNode, key: unknown): ReturnType<typeof chainOf> => {
    const chain = chainOf(parent);
    return chain && typeof key === 'string' ? { root: chain.root, path: [...chain.path, key] } : undefined;
  };
  if (node.op === 'id') return { root: node.args, path: [] };
  if (node.op === '.' || node.op === '.?') return extend(...node.args);
  if ((node.op === '[]' || node.op === '[?]') && node.args[1].op === 'value')
    return extend(node.args[0], node.args[1].args);
  return undefined;
}

/** A quantifier over `owners` or `pods`. Only its predicate can read the elements, since its result is a bool. */
function quantifierIn(node: ASTNode): { list: Variable; element: string; predicate: ASTNode } | undefined {
  if (node.op !== 'rcall' || !isQuantifier(node.args[0])) return undefined;
  const [, receiver, [element, predicate]] = node.args;
  const list = listNamedBy(receiver);
  return list && element?.op === 'id' && predicate ? { list, element: element.args, predicate } : undefined;
}

/**
 * The fields that an expression can reach, so that the rest of each object need not be kept in memory.
 * Where it cannot tell, it names too much and never too little.
 */
export function readsOf(expression: ASTNode): Reads {
  const reads: Reads = {};
  const record = (variable: Variable | undefined, ...paths: FieldPath[]): void => {
    if (variable) reads[variable] = [...(reads[variable] ?? []), ...paths];
  };

  const visit = (node: ASTNode, scope: Scope): void => {
    const chain = chainOf(node);
    const counted = listCountedBy(node);
    const quantifier = quantifierIn(node);
    if (chain) {
      record(scope.get(chain.root), chain.path);
      record(listNamedBy(node), []);
    } else if (counted && !scope.has(counted)) {
      record(counted);
    } else if (quantifier && !scope.has(quantifier.list)) {
      record(quantifier.list);
      visit(quantifier.predicate, new Map([...scope, [quantifier.element, quantifier.list]]));
    } else {
      for (const child of childrenOf(node)) visit(child, scope);
    }
  };

  visit(expression, new Map([['object', 'object']]));
  return reads;
}

/** The keys that lead into an object. An empty path means the whole object. */
export type FieldPath = readonly string[];

/** What an expression reads of each variable. A variable that it never names has no entry. */
export type Reads = Partial<Record<'object' | 'owners' | 'pods', FieldPath[]>>;
