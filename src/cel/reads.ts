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

/**
 * The fields that an expression can reach, so that the rest of each object need not be kept in memory.
 * Where it cannot tell, it names too much and never too little.
 */
export function readsOf(expression: ASTNode): Reads {
  const reads: Reads = {};
  const pathsOf = (variable: Variable): FieldPath[] => (reads[variable] ??= []);

  const visit = (node: ASTNode, scope: Scope): void => {
    const chain = chainOf(node);
    if (chain) {
      const [variable, list] = [scope.get(chain.root), listNamedBy(node)];
      if (variable) pathsOf(variable).push(chain.path);
      if (list) pathsOf(list).push([]);
      return;
    }
    const counted = listCountedBy(node);
    if (counted && !scope.has(counted)) {
      pathsOf(counted);
      return;
    }
    // A quantifier looks at a list's elements and lets none of them out.
    if (node.op === 'rcall' && isQuantifier(node.args[0])) {
      const [, receiver, [element, predicate]] = node.args;
      const list = listNamedBy(receiver);
      if (list && !scope.has(list) && element?.op === 'id' && predicate) {
        pathsOf(list);
        visit(predicate, new Map([...scope, [element.args, list]]));
        return;
      }
    }
    for (const child of childrenOf(node)) visit(child, scope);
  };

  visit(expression, new Map([['object', 'object']]));
  return reads;
}

/** The keys that lead into an object. None stands for all of it. */
export type FieldPath = readonly string[];

/** What an expression reads of each variable. One that it never names is missing. */
export type Reads = Partial<Record<'object' | 'owners' | 'pods', FieldPath[]>>;
