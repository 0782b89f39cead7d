import { durationFacts, flagFacts, kindFacts, ruleFacts } from './chart-facts';
import { chartValuesSchema } from './chart-schema';
import { dashboard } from './dashboard';
import { pagesWithTables } from './manual-tables';
import { reportJsonSchema, rulesFileSchema, scanJsonSchema } from './schemas';

/** Every file that is derived from the source, by its path. A test checks that they are current. */
export function generatedFiles(): Record<string, string> {
  const files = {
    'docs/rules.schema.json': rulesFileSchema(),
    'docs/report.schema.json': reportJsonSchema(),
    'docs/scan.schema.json': scanJsonSchema(),
    'chart/values.schema.json': chartValuesSchema(),
    'chart/generated/dashboard.json': dashboard(),
    'chart/generated/durations.json': durationFacts(),
    'chart/generated/flags.json': flagFacts(),
    'chart/generated/kinds.json': kindFacts(),
    'chart/generated/rules.json': ruleFacts(),
  };
  const json = Object.entries(files).map(([path, content]): [string, string] => [
    path,
    `${JSON.stringify(content, null, 2)}\n`,
  ]);
  return Object.fromEntries([...json, ...pagesWithTables()]);
}
