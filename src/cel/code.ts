import type { ASTNode } from '@marcbachmann/cel-js';
import { spend } from './budget';
import { refuse, textOf } from './syntax';
import { type Type, typeText } from './types';
import { EvaluationFailure, type Value } from './values';

/** The values of the variables, each at the position that the compiler gave it. */
export type Frame = Value[];

/** A compiled part of an expression. */
export interface Code {
  readonly type: Type;
  readonly run: (frame: Frame) => Value;
  /** Its value, if that is the same for every object. */
  readonly constant?: Value;
}

export interface Scope {
  compile(node: ASTNode): Code;
  /** A scope with one more variable, and that variable's position in the frame. */
  declare(name: string, type: Type): [Scope, number];
  notice(text: string): void;
}

export const constant = (type: Type, value: Value): Code => ({ type, constant: value, run: () => value });

/** Names this part of the expression in a failure (a field by its name alone), unless a smaller part is already named. */
export function located(node: ASTNode, { type, run }: Code): Code {
  let part = node.op === '.' ? node.args[1] : undefined;
  return {
    type,
    run(frame) {
      spend(1);
      try {
        return run(frame);
      } catch (error) {
        if (!(error instanceof EvaluationFailure) || error.part !== undefined) throw error;
        part ??= textOf(node);
        error.part = part;
        throw error;
      }
    },
  };
}

export function refuseTypes(node: ASTNode, ...types: Type[]): never {
  const fix = types.some(({ name }) => name === 'optional')
    ? 'get the value of an optional with orValue()'
    : 'check the types of its values';
  return refuse(`\`${textOf(node)}\` does not work with ${types.map(typeText).join(' and ')}`, fix);
}
