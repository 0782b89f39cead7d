import type { ASTNode } from '@marcbachmann/cel-js';
import { spend } from './budget';
import { type Code, type Frame, located, refuseTypes, type Scope } from './code';
import { refuse, textOf } from './syntax';
import { BOOL, commonType, DYN, typeNamed } from './types';
import { EvaluationFailure, fail, isMap, keysOf, noSuchOverload, type Value } from './values';

type Predicate = (frame: Frame) => boolean;

export function compilePredicate(node: ASTNode, scope: Scope): Predicate {
  const { type, run } = scope.compile(node);
  if (!commonType(type, BOOL)) refuseTypes(node, type);
  const checked = (frame: Frame): boolean => {
    const value = run(frame);
    return typeof value === 'boolean' ? value : fail('a value is neither true nor false');
  };
  return (type.name === BOOL.name ? run : located(node, { type, run: checked }).run) as Predicate;
}

/** `||` and `exists` end at true, `&&` and `all` at false. That answer holds even if another item fails. */
export function shortCircuit<T>(decisive: boolean, items: readonly T[], test: (item: T) => boolean): boolean {
  let failure: EvaluationFailure | undefined;
  for (const item of items) {
    spend(1);
    try {
      if (test(item) === decisive) return decisive;
    } catch (error) {
      if (!(error instanceof EvaluationFailure)) throw error;
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return !decisive;
}

const QUANTIFIERS: Record<string, (items: Value[], test: (item: Value) => boolean) => boolean> = {
  all: (items, test) => shortCircuit(false, items, test),
  exists: (items, test) => shortCircuit(true, items, test),
  exists_one: (items, test) => items.filter(test).length === 1,
};

export const isQuantifier = (name: string): boolean => Object.hasOwn(QUANTIFIERS, name);

export const isComprehension = (name: string): boolean =>
  isQuantifier(name) || name === 'filter' || name === 'map';

/** `all`, `exists`, `exists_one`, `filter` and `map`, over a list's elements or a map's keys. */
export function compileComprehension(node: Extract<ASTNode, { op: 'rcall' }>, scope: Scope): Code {
  const [name, receiver, [variable, ...bodies]] = node.args;
  const transformNode = name === 'map' ? bodies.pop() : undefined;
  const [predicateNode, extra] = bodies;
  if (variable?.op !== 'id' || extra || !(predicateNode ?? transformNode))
    return refuse(
      `${name} cannot be called as in \`${textOf(node)}\``,
      'give it one variable and an expression',
    );

  const range = scope.compile(receiver);
  if (!['list', 'map', DYN.name].includes(range.type.name)) refuseTypes(node, range.type);
  const itemType = range.type.parameters[0] ?? DYN;
  const [inner, position] = scope.declare(variable.args, itemType);
  const predicate = predicateNode ? compilePredicate(predicateNode, inner) : (): boolean => true;
  const transform = inner.compile(transformNode ?? variable);
  const quantify = QUANTIFIERS[name];

  return located(node, {
    type: quantify ? BOOL : typeNamed('list', transform.type),
    run(frame) {
      const value = range.run(frame);
      const items = isMap(value) ? keysOf(value) : value;
      if (!Array.isArray(items)) return noSuchOverload();
      const test = (item: Value): boolean => {
        spend(1);
        frame[position] = item;
        return predicate(frame);
      };
      if (quantify) return quantify(items, test);
      return items.flatMap((item) => (test(item) ? [transform.run(frame)] : []));
    },
  });
}

/** `cel.bind(name, value, expression)`. */
export function compileBind(node: ASTNode, args: readonly ASTNode[], scope: Scope): Code {
  const [variable, valueNode, bodyNode, extra] = args;
  if (variable?.op !== 'id' || !valueNode || !bodyNode || extra)
    return refuse(
      `bind cannot be called as in \`${textOf(node)}\``,
      'give it a name, a value and an expression',
    );
  const value = scope.compile(valueNode);
  const [inner, position] = scope.declare(variable.args, value.type);
  const body = inner.compile(bodyNode);
  return {
    type: body.type,
    run(frame) {
      frame[position] = value.run(frame);
      return body.run(frame);
    },
  };
}
