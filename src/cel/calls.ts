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

type Run = Code['run'];
type Dispatch = ReturnType<typeof dispatcher>;

/** `or` and `orValue` evaluate their argument only if the receiver is empty. */
function withFallback(name: string, optional: Code, fallback: Code, dispatch: Dispatch): Run {
  return (frame) => {
    const receiver = optional.run(frame);
    if (!(receiver instanceof Optional)) return noSuchOverload();
    if (receiver.value === undefined) return dispatch([receiver, fallback.run(frame)]);
    return name === 'or' ? receiver : receiver.value;
  };
}

function withLiteralPattern(name: 'matches' | 'find', subject: Code, source: string, scope: Scope): Run {
  const pattern = literalPattern(source);
  if (pattern.notice) scope.notice(pattern.notice);
  return (frame) => {
    const text = subject.run(frame);
    return typeof text === 'string' ? pattern[name](text) : noSuchOverload();
  };
}

/** Returns the function that runs a call. A pattern or a time zone that is written in the expression is checked now. */
function runnerOf(node: ASTNode, name: string, args: Code[], dispatch: Dispatch, scope: Scope): Run {
  const run: Run = (frame) => dispatch(args.map((arg) => arg.run(frame)));
  const [first, second] = args;
  if (!first || !second) return run;
  if (name === 'or' || name === 'orValue') return withFallback(name, first, second, dispatch);
  const literal = second.constant;
  if (typeof literal !== 'string') return run;
  if (name === 'matches' || name === 'find') return withLiteralPattern(name, first, literal, scope);
  if (Object.hasOwn(DATE_FIELDS, name)) refuseFailure(node, () => timeZone(literal));
  return run;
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
  const run = runnerOf(node, withoutDot(name), args, dispatcher(overloads), scope);

  // These are computed once, so that a bad literal is refused, also in a pattern made of several strings.
  const computedOnce =
    named.some(({ isConversion }) => isConversion) || (name === '+' && type.name === 'string');
  if (!computedOnce || args.some((arg) => arg.constant === undefined)) return located(node, { type, run });
  const value = refuseFailure(node, () => run([]));
  return constant(type, value);
}
