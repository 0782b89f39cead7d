import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename } from 'node:path';

export { lagoonWork } from './lagoon';
export { executorJob } from './sourcegraph';

// Jest compiles to CommonJS, which has no top-level await for import().
const load = createRequire(import.meta.url);
const presets = readdirSync(new URL('.', import.meta.url))
  .map((file) => basename(file, '.ts'))
  .filter((name) => name !== 'index');

/**
 * For each preset, from the file of its name, objects shaped as its system writes them: those that it must `delete`,
 * `nudge` or `report`, and the healthy look-alikes that it must `leave`. `abandoned` are the reported pods that
 * `--delete-abandoned` deletes. All incidents fit in one namespace.
 */
export const INCIDENTS = Object.fromEntries(
  presets.map((preset) => {
    const { abandoned = [], ...given } = load(`./${preset}.ts`).default;
    const byAction = { delete: [], nudge: [], report: [], leave: [], ...given };
    return [preset, { ...byAction, abandoned, all: Object.values(byAction).flat() }];
  }),
);

/** The objects of all incidents. */
export const EVERY_INCIDENT = Object.values(INCIDENTS).flatMap(({ all }) => all);
