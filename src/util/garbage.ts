import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

let fullCollection: (() => void) | undefined;

export function collectGarbage(): void {
  if (!fullCollection) setFlagsFromString('--expose-gc');
  fullCollection ??= runInNewContext('gc') as () => void;
  fullCollection();
}
