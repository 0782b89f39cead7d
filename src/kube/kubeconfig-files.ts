import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { CORE_SCHEMA, load, YAMLException } from 'js-yaml';
import { codeOf, KubeconfigError } from './errors';
import { isRecord } from './objects';

export interface ClusterEntry {
  server?: string;
  'certificate-authority'?: string;
  'certificate-authority-data'?: string;
  'insecure-skip-tls-verify'?: boolean;
  'tls-server-name'?: string;
  'proxy-url'?: string;
}

export interface ExecEntry {
  command: string;
  apiVersion?: string;
  args?: string[] | null;
  env?: { name: string; value: string }[] | null;
  installHint?: string;
  interactiveMode?: string;
  provideClusterInfo?: boolean;
}

export interface UserEntry {
  token?: string;
  tokenFile?: string;
  username?: string;
  password?: string;
  'client-certificate'?: string;
  'client-certificate-data'?: string;
  'client-key'?: string;
  'client-key-data'?: string;
  'auth-provider'?: unknown;
  exec?: ExecEntry;
  as?: string;
  'as-uid'?: string;
  'as-groups'?: string[];
}

interface ContextEntry {
  cluster?: string;
  user?: string;
  namespace?: string;
}

export interface MergedKubeconfig {
  currentContext?: string;
  clusters: Map<string, ClusterEntry>;
  users: Map<string, UserEntry>;
  contexts: Map<string, ContextEntry>;
}

const PATH_KEYS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];

function readKubeconfig(path: string): Record<string, unknown> {
  let content: unknown;
  try {
    content = load(legacyHookDecode(readFileSync(path)), { schema: CORE_SCHEMA }) ?? {};
  } catch (error) {
    // The parser's own message quotes the file, credentials included.
    const cause = error instanceof YAMLException ? 'it is not valid YAML' : (codeOf(error) ?? 'unreadable');
    throw new KubeconfigError(
      `cannot read the kubeconfig ${path} (${cause}): check it with kubectl config view`,
    );
  }
  if (!isRecord(content)) throw new KubeconfigError(`${path} is not a kubeconfig: check the path`);
  return content;
}

/** Paths in a kubeconfig are relative to the file. A bare command is looked up on PATH instead. */
function anchorPaths(entry: Record<string, unknown>, folder: string): void {
  for (const key of PATH_KEYS) {
    const path = entry[key];
    if (typeof path === 'string' && path !== '') entry[key] = resolve(folder, path);
  }
  const { exec } = entry;
  if (isRecord(exec) && typeof exec.command === 'string' && /[/\\]/.test(exec.command)) {
    exec.command = resolve(folder, exec.command);
  }
}

function addEntries(merged: Map<string, object>, list: unknown, key: string, folder: string): void {
  for (const named of Array.isArray(list) ? list.filter(isRecord) : []) {
    const entry = isRecord(named[key]) ? named[key] : {};
    anchorPaths(entry, folder);
    if (!merged.has(String(named.name))) merged.set(String(named.name), entry);
  }
}

/** Merges as kubectl does: the first file to set something wins. In client-node the last one does. */
export function mergeKubeconfigs(paths: readonly string[]): MergedKubeconfig {
  const merged: MergedKubeconfig = { clusters: new Map(), users: new Map(), contexts: new Map() };
  for (const path of paths) {
    const file = readKubeconfig(path);
    const current = file['current-context'];
    if (typeof current === 'string' && current !== '') merged.currentContext ??= current;
    addEntries(merged.clusters, file.clusters, 'cluster', dirname(path));
    addEntries(merged.users, file.users, 'user', dirname(path));
    addEntries(merged.contexts, file.contexts, 'context', dirname(path));
  }
  return merged;
}
