import type { ASTNode } from '@marcbachmann/cel-js';
import { PER_CHARACTER, spend } from './budget';
import { type Code, constant, located, refuseTypes, type Scope } from './code';
import { allOverloads, type Overload } from './functions';
import { literalPattern } from './patterns';
import { refuse, textOf } from './syntax';
import { DATE_FIELDS, timeZone } from './time';
import { coveringType, isTypeVariable, resultType } from './types';
import { EvaluationFailure, lengthOf, noSuchOverload, Optional, typeNameOf, type Value } from './values';

const withoutDot = (name: string): string => name.replace(/^\./, '');

function overloadsNamed(name: string, count: number, node: ASTNode): Overload[] {
  const fix = 'docs/conditions.md lists the functions';
  const named = allOverloads().filter((overload) => withoutDot(overload.name) === withoutDot(name));
  if (named.length === 0) refuse(`unknown function ${withoutDot(name)}`, fix);
  const fitting = named.filter((overload) => overload.name === name && overload.parameters.length === count);
  if (fitting.length === 0) refuse(`${withoutDot(name)} cannot be called as in \`${textOf(node)}\``, fix);
  return fitting;
}

/** Calls the overload that fits the values. */
function dispatcher(overloads: readonly Overload[]): (values: Value[]) => Value {
  const choices = overloads.map(({ parameters, call, isConversion }) => ({
    types: parameters.map((type) => (isTypeVariable(type) ? undefined : type.name)),
    stepsPerCharacter: isConversion ? PER_CHARACTER.parsed : PER_CHARACTER.read,
    call,
  }));
  return (values) => {
    const { call, stepsPerCharacter } =
      choices.find(({ types }) =>
        values.every((value, index) => !types[index] || types[index] === typeNameOf(value)),
      ) ?? noSuchOverload();
    for (const value of values) spend(1 + lengthOf(value) * stepsPerCharacter);
    const result = call(...values);
    spend(lengthOf(result) * PER_CHARACTER.written);
    return result;
  };
}

function refuseFailure<T>(node: ASTNode, compute: () => T): T {
  try {
    return compute();
  } catch (error) {
    if (!(error instanceof EvaluationFailure)) throw error;
    return refuse(`${error.message} in \`${textOf(node)}\``, error.fix ?? 'correct the value');
  }
}

/** A call of a function, a method or an operator. A method's receiver is its first operand. */
export function compileCall(node: ASTNode, name: string, operands: readonly ASTNode[], scope: Scope): Code {
  // Problems are found in reading order: in the receiver, in the name, in the arguments.
  const receivers = operands.slice(0, name.startsWith('.') ? 1 : 0).map((operand) => scope.compile(operand));
  const named = overloadsNamed(name, operands.length, node);
  const args = [...receivers, ...operands.slice(receivers.length).map((operand) => scope.compile(operand))];
  const types = args.map((arg) => arg.type);
  const overloads = named.filter((overload) => resultType(overload, types));
  if (overloads.length === 0) refuseTypes(node, ...types);
  const type = coveringType(overloads.flatMap((overload) => resultType(overload, types) ?? []));
  const dispatch = dispatcher(overloads);
  const [first, second] = args;
  const [plainName, literal] = [withoutDot(name), second?.constant];
  let run: Code['run'] = (frame) => dispatch(args.map((arg) => arg.run(frame)));

  if (first && second && (name === '.or' || name === '.orValue')) {
    run = (frame) => {
      const receiver = first.run(frame);
      if (!(receiver instanceof Optional)) return noSuchOverload();
      if (receiver.value === undefined) return dispatch([receiver, second.run(frame)]);
      return name === '.or' ? receiver : receiver.value;
    };
  } else if (first && typeof literal === 'string' && (plainName === 'matches' || plainName === 'find')) {
    const pattern = literalPattern(literal);
    if (pattern.notice) scope.notice(pattern.notice);
    run = (frame) => {
      const text = first.run(frame);
      return typeof text === 'string' ? pattern[plainName](text) : noSuchOverload();
    };
  } else if (typeof literal === 'string' && Object.hasOwn(DATE_FIELDS, plainName)) {
    refuseFailure(node, () => timeZone(literal));
  }

  // These are computed once, so that a bad literal is refused, also in a pattern made of several strings.
  const computedOnce =
    named.some(({ isConversion }) => isConversion) || (name === '+' && type.name === 'string');
  if (computedOnce && args.every((arg) => arg.constant !== undefined))
    return constant(
      type,
      refuseFailure(node, () => run([])),
    );
  return located(node, { type, run });
}
