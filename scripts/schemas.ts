import * as z from 'zod';
import { FILE_KEYS, RULE_KEYS } from '../src/config/schema';
import { reportSchema } from '../src/output/json-schema';
import { scanSchema } from '../src/scan/json-schema';

type JsonSchema = Record<string, unknown>;

/** Where a list may be given as its only entry, the schema says so too. */
function allowSingleEntry(node: JsonSchema): void {
  if (!node.orSingleEntry) return;
  const { type, items, minItems } = node;
  node.anyOf = [items, { type, items, minItems }];
  for (const key of ['orSingleEntry', 'type', 'items', 'minItems']) Reflect.deleteProperty(node, key);
}

/** Draft 7, which editors and Helm all read. */
function toJsonSchema(schema: z.ZodType): JsonSchema {
  const generated = JSON.stringify(z.toJSONSchema(schema, { target: 'draft-7', io: 'input' }));
  return JSON.parse(generated, (_, node: unknown) => {
    if (typeof node === 'object' && node !== null) allowSingleEntry(node as JsonSchema);
    return node;
  }) as JsonSchema;
}

export function rulesFileSchema(): JsonSchema {
  const rules = z
    .array(z.strictObject(RULE_KEYS).partial())
    .min(1)
    .meta(FILE_KEYS.rules.meta() ?? {});
  const file = z.strictObject(FILE_KEYS).partial().extend({ version: FILE_KEYS.version, rules });
  return toJsonSchema(file.meta({ title: 'sweeper rules file' }));
}

/** It allows keys that it does not name, since a later release may add some. */
export function reportJsonSchema(): JsonSchema {
  return toJsonSchema(reportSchema.meta({ title: 'sweeper report' }));
}

export function scanJsonSchema(): JsonSchema {
  return toJsonSchema(scanSchema.meta({ title: 'sweeper scan' }));
}
