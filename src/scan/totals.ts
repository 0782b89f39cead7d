import { type Cost, costOf } from './cost';
import { type State, STATES } from './state';

/** Each object counts once, however many presets would act on it. */
export interface Totals extends Cost {
  read: number;
  leftOver: number;
  /** These add up to `leftOver`. */
  readonly byState: Record<State, number>;
}

export function sumOf(parts: readonly Totals[]): Totals {
  const sum = (countOf: (part: Totals) => number): number =>
    parts.reduce((total, part) => total + countOf(part), 0);
  const byState = Object.fromEntries(STATES.map((state) => [state, sum((part) => part.byState[state])]));
  return {
    read: sum(({ read }) => read),
    leftOver: sum(({ leftOver }) => leftOver),
    byState: byState as Totals['byState'],
    ...costOf(parts),
  };
}
