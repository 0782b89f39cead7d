import type { Step } from '../model/decision';
import { type Outcome, skipped } from '../model/operations';
import { getOrAdd } from '../util/index-by';

/** A policy may refuse some objects and allow the others, so a few refusals end nothing. */
const IN_A_ROW = 50;

interface Series {
  refused: number;
  /** The steps that have come up since the writes were given up. */
  since: number;
  outcome?: Outcome;
}

/** Ends the writes of one action and kind in a namespace, once the server has answered many of them in a row with 403. */
export class Refusals {
  readonly #series = new Map<string, Series>();

  /** The outcome of a step that is not tried. The 2nd, 4th, 8th and so on still are, in case only the first objects are refused. */
  outcomeFor(step: Step): Outcome | undefined {
    const series = this.#series.get(keyOf(step));
    if (!series?.outcome) return undefined;
    series.since++;
    return series.since > 1 && Number.isInteger(Math.log2(series.since)) ? undefined : series.outcome;
  }

  record(step: Step, outcome: Outcome): void {
    if (outcome.result === 'done') this.#series.delete(keyOf(step));
    if (outcome.result !== 'failed' || !outcome.isForbidden) return;
    const series = getOrAdd(this.#series, keyOf(step), (): Series => ({ refused: 0, since: 0 }));
    if (++series.refused !== IN_A_ROW) return;
    const { action, object } = step;
    series.outcome = skipped(
      `the server refused ${IN_A_ROW} such writes in a row`,
      `the run stopped trying to ${action} ${object.kind.id} in the namespace ${object.namespace}, since the server refused ${IN_A_ROW} in a row. The last answer was: ${outcome.note ?? ''}`,
    );
  }
}

const keyOf = ({ action, object }: Step): string => `${action} ${object.kind.id}`;
