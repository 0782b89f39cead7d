import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { KubeconfigError } from '../errors';
import { codeOf } from '../../util/problems';
import {
  type ClusterEntry,
  type ContextEntry,
  KUBECONFIG,
  type Kubeconfig,
  type UserEntry,
} from './kubeconfig-schema';
import { parseKubeconfigYaml, UnreadableYaml } from './kubeconfig-yaml';
import { isRecord } from '../objects';

export interface MergedKubeconfig {
  currentContext?: string;
  clusters: Map<string, ClusterEntry>;
  users: Map<string, UserEntry>;
  contexts: Map<string, ContextEntry>;
}

const PATH_KEYS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];

const TYPE_NAMES: Partial<Record<string, string>> = {
  string: 'text: put a number, or a word such as yes or no, in quotes',
  boolean: 'true or false, without quotes',
  array: 'a list: start each item with "- "',
};

function readYaml(path: string): unknown {
  try {
    return parseKubeconfigYaml(legacyHookDecode(readFileSync(path)));
  } catch (error) {
    const cause = error instanceof UnreadableYaml ? error.message : (codeOf(error) ?? 'unreadable');
    throw new KubeconfigError(
      `cannot read the kubeconfig ${path} (${cause}): check it with kubectl config view`,
    );
  }
}

function readKubeconfig(path: string): Kubeconfig {
  const content = readYaml(path) ?? {};
  if (!isRecord(content)) throw new KubeconfigError(`${path} is not a kubeconfig: check the path`);
  const { data, error } = KUBECONFIG.safeParse(content);
  if (data) return data;
  const [issue] = error.issues;
  const field = issue?.path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  const type = issue?.code === 'invalid_type' ? TYPE_NAMES[issue.expected] : undefined;
  throw new KubeconfigError(
    `in the kubeconfig ${path}, ${field ?? ''} must be ${type ?? 'a map: check its indentation'}`,
  );
}

/** Paths in a kubeconfig are relative to the file. A bare command is looked up on PATH instead. */
function resolvePaths(entry: Record<string, unknown>, folder: string): void {
  for (const key of PATH_KEYS) {
    const path = entry[key];
    if (typeof path === 'string' && path !== '') entry[key] = resolve(folder, path);
  }
  const { exec } = entry;
  if (isRecord(exec) && typeof exec.command === 'string' && /[/\\]/.test(exec.command)) {
    exec.command = resolve(folder, exec.command);
  }
}

function addEntries<Key extends string>(
  merged: Map<string, object>,
  list: ({ name?: string } & Partial<Record<Key, Record<string, unknown>>>)[] | undefined,
  key: Key,
  path: string,
): void {
  const names = new Set<string>();
  for (const { name = '', [key]: entry = {} } of list ?? []) {
    if (names.has(name)) {
      throw new KubeconfigError(
        `the kubeconfig ${path} has the ${key} "${name}" twice: remove or rename one`,
      );
    }
    names.add(name);
    resolvePaths(entry, dirname(path));
    if (!merged.has(name)) merged.set(name, entry);
  }
}

/** Merges as kubectl does: the first file to set something wins. In client-node the last one does. */
export function mergeKubeconfigs(paths: readonly string[]): MergedKubeconfig {
  const merged: MergedKubeconfig = { clusters: new Map(), users: new Map(), contexts: new Map() };
  for (const path of paths) {
    const file = readKubeconfig(path);
    merged.currentContext ??= file['current-context'];
    addEntries(merged.clusters, file.clusters, 'cluster', path);
    addEntries(merged.users, file.users, 'user', path);
    addEntries(merged.contexts, file.contexts, 'context', path);
  }
  return merged;
}
