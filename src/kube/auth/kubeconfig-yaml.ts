import { CORE_SCHEMA, loadAll, Type, YAMLException } from 'js-yaml';
import { isRecord } from '../objects';

/** The message never quotes the file, which holds credentials. */
export class UnreadableYaml extends Error {}

const MAX_VALUES = 200_000;
const MAX_DEPTH = 100;
const MERGE_KEY = '\0<<';

/** What YAML 1.1, which kubectl reads, adds to the core schema. */
function kubectlTypes(): Type[] {
  const yes = /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
  const no = /^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
  let merges = 0;
  return [
    new Type('tag:yaml.org,2002:bool', {
      kind: 'scalar',
      resolve: (text: string) => yes.test(text) || no.test(text),
      construct: (text: string) => yes.test(text),
    }),
    // Each `<<` stays a key of its own, because js-yaml merges in another order than kubectl does.
    new Type('!merge', {
      kind: 'scalar',
      resolve: (text: string) => text === '<<',
      construct: () => `${MERGE_KEY}${merges++}`,
    }),
  ];
}

/** In kubectl a merge replaces the keys written before it, and the first map of a merged list wins. */
function applyMerges(document: unknown): unknown {
  let values = 0;
  const mergedEntries = (source: unknown): [string, unknown][] => {
    if (!isRecord(source)) throw new UnreadableYaml('a << key holds something other than a map');
    return Object.entries(source);
  };
  const copy = (value: unknown, depth: number): unknown => {
    if (++values > MAX_VALUES) throw new UnreadableYaml(`it holds more than ${MAX_VALUES} values`);
    if (depth > MAX_DEPTH) throw new UnreadableYaml(`it is nested more than ${MAX_DEPTH} deep`);
    if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1));
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).flatMap(([key, item]): [string, unknown][] => {
        const copied = copy(item, depth + 1);
        return key.startsWith(MERGE_KEY) ? [copied].flat().reverse().flatMap(mergedEntries) : [[key, copied]];
      }),
    );
  };
  return copy(document, 0);
}

/** Reads YAML as kubectl reads a kubeconfig: the first document, in which the last of a repeated key wins. */
export function parseKubeconfigYaml(text: string): unknown {
  try {
    const schema = CORE_SCHEMA.extend({ implicit: kubectlTypes() });
    return applyMerges(loadAll(text, null, { schema, json: true })[0]);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const { mark } = error as Partial<YAMLException>;
    throw new UnreadableYaml(`it is not valid YAML${mark ? ` at line ${mark.line + 1}` : ''}`);
  }
}
