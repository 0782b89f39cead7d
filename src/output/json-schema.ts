import * as z from 'zod';
import { KEEP_CODES, SWEEP_CODES } from '../model/decision';
import { OPERATIONS, RESULTS } from '../model/operations';

/** The shape of `-o json`. A run uses only its types, and the published JSON Schema is generated from it. */

const count = z.int().min(0);
/** A later release may add values, so the schema only gives today's as examples. */
const open = (examples: readonly string[]): z.ZodString => z.string().meta({ examples: [...examples] });
const action = open([...Object.keys(OPERATIONS), 'keep']);
const result = z.enum(RESULTS).optional().describe('Absent for keep.');
const code = open([...SWEEP_CODES, ...KEEP_CODES, 'not-selected']);
const plain = z.union([z.string(), z.number(), z.boolean(), z.null()]);

const objectSchema = z.object({
  namespace: z.string(),
  apiVersion: z.string().optional(),
  kind: z.string(),
  name: z.string(),
  uid: z.string(),
  rule: z.string().optional().describe('Absent only where explain finds that no rule selects the object.'),
  action,
  result,
  idleSeconds: count.optional().describe('Absent with rule.'),
  reasons: z.array(z.object({ code, message: z.string() })).min(1),
  note: z.string().optional().describe('Why it failed or was skipped, or which finalizers hold it.'),
  takesAlong: z
    .array(z.object({ kind: z.string(), name: z.string(), uid: z.string() }))
    .optional()
    .describe('What was read and is deleted with it by the garbage collector.'),
  dueAt: z
    .string()
    .optional()
    .describe('When its minimum age, keep-until or grace period ends, in RFC 3339.'),
  marked: z
    .object({ at: z.string().optional(), rule: z.string().optional(), dueAt: z.string().optional() })
    .optional()
    .describe('Its sweeper/marked, sweeper/marked-by and sweeper/due-at when it was read.'),
  stuck: z.literal(true).optional().describe('Terminating for longer than minAge.'),
  fields: z
    .record(z.string(), z.union([plain, z.array(plain)]))
    .optional()
    .describe("The rule's show fields by their paths. An integer beyond 2^53 is a string of its digits."),
});

export const reportSchema = z.object({
  version: z.literal(1),
  ok: z.boolean().describe('Whether the exit code is 0.'),
  exitCode: z.literal([0, 1, 2, 3]),
  dryRun: z.boolean(),
  runId: z.string().optional().describe('Absent before 0.3.0, and for explain.'),
  clusterName: z.string().optional().describe('From --cluster-name.'),
  startedAt: z.string().optional().describe('In RFC 3339. With --now, that time.'),
  context: z.string().optional(),
  server: z.string().optional(),
  file: z.string().optional().describe('With --from.'),
  summary: z.object({
    read: count,
    selected: count,
    kept: count,
    stuck: count,
    takenAlong: count
      .optional()
      .describe('Objects that are deleted with their owners and have no delete of their own.'),
    inGrace: count.optional().describe('Objects that are marked, or wait for one that is.'),
    nextDueAt: z.string().optional().describe('When the first of them is due.'),
    results: z.record(z.enum(RESULTS), count),
    counts: z
      .array(z.object({ kind: z.string(), action, result, reason: code, count }))
      .describe('Each object is counted once, under its first reason.'),
  }),
  notices: z.array(z.string()).optional().describe('Findings that are not faults. Absent before 0.2.0.'),
  warnings: z.array(z.string()),
  errors: z.array(z.string()),
  objects: z.array(objectSchema),
});

export type JsonReport = z.output<typeof reportSchema>;
export type JsonObject = z.output<typeof objectSchema>;
