import * as z from 'zod';
import { STATES } from './state';

/** The shape of `scan -o json`. A scan uses only its types, and the published JSON Schema is generated from it. */

const count = z.int().min(0);
const amount = z.number().min(0);
const cost = {
  storageBytes: amount.describe('The size of the bound PVCs.'),
  releasedBytes: amount
    .optional()
    .describe('The size of the Released PersistentVolumes. Absent before 0.3.0.'),
  cpuMillicores: amount.describe('What the active pods request.'),
  memoryBytes: amount.describe('What the active pods request.'),
  gpus: amount.optional().describe('What the active pods request. Absent before 0.3.0.'),
};
const totals = {
  read: count,
  leftOver: count.describe(
    'What is in a family, what a preset would act on, and what would be deleted with these.',
  ),
  byState: z
    .record(z.string(), count)
    .optional()
    .describe('`leftOver` by state. Only `dead` is proof. Absent before 0.3.0.'),
  ...cost,
};

export const scanSchema = z.object({
  version: z.literal(1),
  ok: z.boolean().describe('Whether the exit code is 0.'),
  context: z.string().optional(),
  server: z.string().optional(),
  file: z.string().optional().describe('With --from.'),
  notices: z
    .array(z.string())
    .describe('Findings that are not faults, such as what the account may not read.'),
  warnings: z.array(z.string()),
  errors: z.array(z.string()),
  totals: z.object(totals).optional().describe('Absent if nothing could be read.'),
  presets: z
    .array(
      z.object({
        name: z.string(),
        delete: count,
        report: count,
        nudge: count,
        byChance: z.literal(true).optional().describe('It fits only a few of many similar names.'),
        ...cost,
      }),
    )
    .describe('The presets that would act, with the counts of their dry runs.'),
  families: z
    .array(
      z.object({
        namespace: z.string(),
        kind: z.string(),
        pattern: z.string().describe('The name, with * for the generated parts that differ.'),
        state: z.string().meta({ examples: [...STATES] }),
        reason: z.string().optional().describe('Why it is stuck, or how to sweep what is protected.'),
        owned: z
          .literal(true)
          .optional()
          .describe('They have finished, and have an owner that exists or may exist.'),
        count,
        dependents: count.describe(
          "What would be deleted with them, such as a Job's pods. The cost includes it.",
        ),
        oldestSeconds: count.describe('The age of the oldest, since its creation.'),
        ...cost,
        examples: z.array(z.string()).describe('Up to three names. With --verbose, all.'),
      }),
    )
    .describe('What no preset would act on, costliest first.'),
  marked: z
    .array(
      z.object({
        namespace: z.string(),
        kind: z.string(),
        pattern: z.string(),
        count,
        rule: z.string().optional().describe('From sweeper/marked-by.'),
        dueAt: z.string().optional().describe('The earliest sweeper/due-at.'),
        examples: z.array(z.string()),
      }),
    )
    .optional()
    .describe('What has a grace mark, by family. Absent before 0.3.0.'),
  namespaces: z.array(z.object({ name: z.string(), ...totals })),
  groupBy: z.string().optional().describe('The label of --group-by.'),
  groups: z
    .array(z.object({ name: z.string(), ...totals }))
    .optional()
    .describe('The totals for each value of that label, and for (none) and (unknown).'),
});

export type JsonScan = z.output<typeof scanSchema>;
