import { MAX_STEPS, OutOfSteps, withBudget } from '../cel/budget';
import { compileProgram, type Program } from '../cel/compile';
import { keyRoutesOf } from '../cel/keys';
import { readsOf } from '../cel/reads';
import { parse } from '../cel/syntax';
import { DYN, parseType, typeText } from '../cel/types';
import { EvaluationFailure, Timestamp, type Value } from '../cel/values';
import type { Condition } from '../model/rule';
import { InvalidValue } from '../util/problems';
import { formatCount } from '../util/text';

/** In the order in which a program is given their values. */
const VARIABLES = {
  object: parseType('map<string,dyn>'),
  owners: parseType('list<map<string,dyn>>'),
  pods: parseType('list<map<string,dyn>>'),
  now: parseType('timestamp'),
};

/** Once a condition has run out of steps, it may do so on thousands of objects, and each must fail quickly. */
const REDUCED_STEPS = 2000;

function describeOutOfSteps(steps: number): string {
  const reduced =
    steps === REDUCED_STEPS ? `, its limit since it took over ${formatCount(MAX_STEPS)} once` : '';
  const fix =
    'use fewer macros inside macros, shorter strings and lists, and no repeat inside a repeat in a pattern';
  return `it takes more than ${formatCount(steps)} steps${reduced}: ${fix}`;
}

const oneLine = (text: string): string => text.trim().replace(/\s+/g, ' ');

/** Quotes only the expression. Any other error's message could quote the object. */
function describeFailure(error: unknown): string {
  if (!(error instanceof EvaluationFailure)) return 'it could not be evaluated';
  if (!error.part) return oneLine(error.message);
  return `${error.message} in \`${oneLine(error.part)}\`${error.fix ? `: ${error.fix}` : ''}`;
}

function compile(source: string): Program & Pick<Condition, 'reads' | 'keys'> {
  try {
    const expression = parse(source);
    return {
      ...compileProgram(expression, VARIABLES),
      reads: readsOf(expression),
      keys: keyRoutesOf(expression),
    };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new InvalidValue('does not compile (it is nested too deeply): make it shorter');
  }
}

/** Compiles a CEL expression over `object`, `owners`, `pods` and `now`. */
export function compileCondition(source: string): Condition {
  const { type, run, reads, keys, notices } = compile(source);
  if (type.name !== 'bool' && type.name !== DYN.name)
    throw new InvalidValue(`has the type ${typeText(type)}: make it true or false`);
  let steps = MAX_STEPS;
  return {
    source: oneLine(source),
    reads,
    keys,
    notices,
    evaluate({ object, owners, pods, now }) {
      try {
        const frame = [object, owners, pods, new Timestamp(BigInt(+now) * 1_000_000n)] as Value[];
        const result = withBudget(steps, () => run(frame));
        return typeof result === 'boolean' ? result : { failure: 'its result is neither true nor false' };
      } catch (error) {
        if (!(error instanceof OutOfSteps)) return { failure: describeFailure(error) };
        const failure = describeOutOfSteps(steps);
        steps = REDUCED_STEPS;
        return { failure };
      }
    },
  };
}
