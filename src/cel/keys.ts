import type { ASTNode } from '@marcbachmann/cel-js';
import { isComprehension } from './macros';
import { childrenOf } from './syntax';

/** The way to one key of `object`. `null` stands for each element of a list. */
export type KeyRoute = readonly (string | null)[];

type Scope = ReadonlyMap<string, KeyRoute | undefined>;

/** These give their receiver, or a part of its elements. */
const PASSING_ON = ['orValue', 'value', 'filter'];

function routeOf(node: ASTNode | undefined, scope: Scope): KeyRoute | undefined {
  const below = (parent: ASTNode, key: unknown): KeyRoute | undefined =>
    routeOf(parent, scope)?.concat(typeof key === 'string' ? key : null);
  switch (node?.op) {
    case 'id':
      return scope.get(node.args);
    case '.':
    case '.?':
      return below(...node.args);
    case '[]':
    case '[?]':
      return node.args[1].op === 'value' ? below(node.args[0], node.args[1].args) : undefined;
    case 'rcall':
      return PASSING_ON.includes(node.args[0]) ? routeOf(node.args[1], scope) : undefined;
    default:
      return undefined;
  }
}

/** The scope of a macro's arguments. */
function scopeInside(node: ASTNode, scope: Scope): Scope {
  if (node.op !== 'rcall') return scope;
  const [name, receiver, [variable, value]] = node.args;
  if (variable?.op !== 'id') return scope;
  if (name === 'bind') return new Map(scope).set(variable.args, routeOf(value, scope));
  return isComprehension(name)
    ? new Map(scope).set(variable.args, routeOf(receiver, scope)?.concat(null))
    : scope;
}

/** Every key that an expression asks `object` for by its name, each once. */
export function keyRoutesOf(expression: ASTNode): KeyRoute[] {
  const routes = new Map<string, KeyRoute>();
  const visit = (node: ASTNode, scope: Scope): void => {
    const tested = node.op === 'in' && node.args[0].op === 'value' ? node.args[0].args : undefined;
    const route =
      typeof tested === 'string' ? routeOf(childrenOf(node)[1], scope)?.concat(tested) : routeOf(node, scope);
    if (typeof route?.at(-1) === 'string') routes.set(JSON.stringify(route), route);
    const inside = scopeInside(node, scope);
    for (const child of childrenOf(node))
      visit(child, node.op === 'rcall' && child === node.args[1] ? scope : inside);
  };
  visit(expression, new Map([['object', []]]));
  return [...routes.values()];
}
