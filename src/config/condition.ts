import { compileProgram, type Program } from '../cel/compile';
import { type Reads, readsOf } from '../cel/reads';
import { parse } from '../cel/syntax';
import { DYN, parseType, typeText } from '../cel/types';
import { EvaluationFailure, Timestamp, type Value } from '../cel/values';
import { InvalidValue } from '../util/problems';
import type { Condition } from '../model/rule';

/** In the order in which a program is given their values. */
const VARIABLES = {
  object: parseType('map<string,dyn>'),
  owners: parseType('list<map<string,dyn>>'),
  pods: parseType('list<map<string,dyn>>'),
  now: parseType('timestamp'),
};

const oneLine = (text: string): string => text.trim().replace(/\s+/g, ' ');

/** Quotes only the expression. Any other error's message could quote the object. */
function describeFailure(error: unknown): string {
  if (!(error instanceof EvaluationFailure)) return 'it could not be evaluated';
  return `${error.message} in \`${oneLine(error.part ?? '')}\`${error.fix ? `: ${error.fix}` : ''}`;
}

function compile(source: string): Program & { reads: Reads } {
  try {
    const expression = parse(source);
    return { ...compileProgram(expression, VARIABLES), reads: readsOf(expression) };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new InvalidValue('does not compile (it is nested too deeply): make it shorter');
  }
}

/** Compiles a CEL expression over `object`, `owners`, `pods` and `now`. */
export function compileCondition(source: string): Condition & { notices: readonly string[] } {
  const { type, run, reads, notices } = compile(source);
  if (type.name !== 'bool' && type.name !== DYN.name)
    throw new InvalidValue(`has the type ${typeText(type)}: make it true or false`);
  return {
    source: oneLine(source),
    reads,
    notices,
    evaluate({ object, owners, pods, now }) {
      try {
        const result = run([object, owners, pods, new Timestamp(BigInt(+now) * 1_000_000n)] as Value[]);
        return typeof result === 'boolean' ? result : { failure: 'its result is neither true nor false' };
      } catch (error) {
        return { failure: describeFailure(error) };
      }
    },
  };
}
