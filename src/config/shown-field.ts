import type { ShownField } from '../model/rule';
import { InvalidValue } from '../util/problems';
import { quoted } from '../util/text';

const STEP = /(?:^|\.)([\w-]+)|\[(\d+)\]|\['([^']+)'\]|\["([^"]+)"\]/gy;
/** A container's environment, and the fields in which known runners keep a credential. */
const SENSITIVE_KEY = /^(env|envFrom|runnerJITConfig)$|last-applied-configuration$/i;

/** Parses `status.conditions[0].reason` or `metadata.labels['example.com/team']`. */
export function parseShownField(text: string): ShownField {
  const steps = [...text.matchAll(STEP)];
  if (steps.map(([step]) => step).join('') !== text) {
    throw new InvalidValue(
      `${quoted(text)} is not a field: write status.message or metadata.labels['example.com/team']`,
    );
  }
  const path = steps.map((step) => step.slice(1).join(''));
  if (path.some((key) => SENSITIVE_KEY.test(key))) {
    throw new InvalidValue(`${quoted(text)} may hold credentials, so it is never shown: leave it out`);
  }
  return { text, path };
}

/** Only metadata and the type are read of a Secret, and its annotations may hold its values. */
export function isSafeOnSecret({ path }: ShownField): boolean {
  if (path.join() === 'type') return true;
  return path[0] === 'metadata' && path.length > 1 && path[1] !== 'annotations';
}
