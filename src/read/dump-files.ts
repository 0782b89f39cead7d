import { opendir, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { isLaterRevision } from '../kube/objects';
import type { Problems } from '../util/problems';
import { InputError, inputName, type Interruptible, readText, unreadable } from '../util/read-text';
import { countOf, formatCount, someOf } from '../util/text';
import { NotData, parseDump, type ParseOptions, type TypedObject } from './dump-parser';
import { withOwnerUids } from './dump-uids';

/** For a file, and for all files of a folder together. */
const MAX_MIB = 64;
const MAX_FILES = 20_000;
const DATA_FILE = /\.(json|ya?ml)$/i;
const ARCHIVE = /\.(tar|tgz|gz|bz2|xz|zst|zip|7z)$/i;
/** A Helm template has `apiVersion` too, but no quotes around it and no UID. */
const LOOKS_LIKE_OBJECTS = /"(apiVersion|items)":|\buid"?:|^items:/m;
const LOGS_START = /^==== START (logs for container .+ of pod .+) ====\r?$/gm;

/** `kubectl cluster-info dump` prints the containers' logs between its lists. A log can hold any text. */
function withoutLogs(text: string): string {
  let kept = '';
  let from = 0;
  for (let start = LOGS_START.exec(text); start; start = LOGS_START.exec(text)) {
    const last = `==== END ${start[1] ?? ''} ====`;
    const end = text.indexOf(last, start.index);
    if (end < 0) break;
    kept += text.slice(from, start.index);
    from = end + last.length;
    LOGS_START.lastIndex = from;
  }
  LOGS_START.lastIndex = 0;
  return kept + text.slice(from);
}

async function readFile(path: string, budget: Interruptible, options: ParseOptions): Promise<TypedObject[]> {
  // In a folder, a binary file counts as an empty one, which is skipped.
  const keep = options.onOther ? (all: string): string => (all.includes('\0') ? '' : all) : withoutLogs;
  const text = await readText(path, MAX_MIB, budget, keep);
  try {
    return await parseDump(text, budget, options);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // A list that was cut off must not pass as some other file, or its pods would seem not to exist.
    const isOtherFile = error instanceof NotData && !LOOKS_LIKE_OBJECTS.test(text);
    if (!options.onOther || !isOtherFile)
      throw new InputError(`cannot read ${inputName(path)}: ${error.message}`);
    options.onOther();
    return [];
  }
}

/** The files to read, however deep. A link is never followed. */
async function filesIn(root: string, budget: Interruptible): Promise<Record<'files' | 'links', string[]>> {
  const found = { files: [] as string[], links: [] as string[] };
  const tooLarge = (what: string): InputError =>
    new InputError(`cannot read ${root}: it has more than the limit of ${what}: give one of its folders`);
  const folders = [root];
  let count = 0;
  let bytes = 0;
  for (const folder of folders) {
    for await (const entry of await opendir(folder).catch(unreadable(folder))) {
      const path = join(folder, entry.name);
      if (++count > MAX_FILES) throw tooLarge(`${formatCount(MAX_FILES)} files and folders`);
      if (entry.isDirectory()) folders.push(path);
      else if (entry.isSymbolicLink()) found.links.push(path);
      else if (entry.isFile() && DATA_FILE.test(entry.name)) {
        bytes += (await stat(path).catch(unreadable(path))).size;
        if (bytes > MAX_MIB * 2 ** 20) throw tooLarge(`${MAX_MIB} MiB of JSON and YAML`);
        found.files.push(path);
      }
    }
    await budget.checkpoint();
  }
  return found;
}

async function readFolder(
  root: string,
  budget: Interruptible,
  uidsOptional: boolean,
  problems: Problems,
): Promise<TypedObject[]> {
  const { files, links } = await filesIn(root, budget);
  const others = new Set<string>();
  const lists = [];
  for (const path of files.sort())
    lists.push(await readFile(path, budget, { uidsOptional, onOther: () => others.add(path) }));
  const namesOf = (paths: Iterable<string>): string => someOf([...paths].map((path) => relative(root, path)));
  const skipped = [
    others.size > 0 && `what is no Kubernetes object in ${countOf(others.size, 'file')} (${namesOf(others)})`,
    links.length > 0 && `${countOf(links.length, 'symbolic link')} (${namesOf(links.sort())})`,
  ].filter(Boolean);
  if (skipped.length > 0) problems.notice(`skipped in ${root}: ${skipped.join(', and ')}`);
  const objects = lists.flat();
  if (objects.length === 0)
    throw new InputError(
      `cannot read ${root}: no .json, .yaml or .yml file in it has a Kubernetes object: check the path, and unpack any archive`,
    );
  return objects;
}

/** Each object once. Of two copies, the later revision counts, or else the later copy. */
function distinct(all: readonly TypedObject[]): TypedObject[] {
  const objects = new Map<string, TypedObject>();
  for (const object of all) {
    const { name, uid, resourceVersion = '' } = object.metadata;
    const key = `${object.kind}/${name}/${uid}`;
    if (!isLaterRevision(objects.get(key)?.metadata.resourceVersion ?? '', resourceVersion))
      objects.set(key, object);
  }
  return [...objects.values()];
}

/** Reads a file, a folder, or stdin for `-`. `uidsOptional` generates the UIDs that a hand-written file leaves out. */
export async function readDump(
  path: string,
  budget: Interruptible,
  uidsOptional: boolean,
  problems: Problems,
): Promise<TypedObject[]> {
  const isFolder = path !== '-' && (await stat(path).catch(unreadable(path))).isDirectory();
  if (!isFolder && ARCHIVE.test(path))
    throw new InputError(`cannot read ${path}: it is an archive: unpack it, and give --from the folder`);
  const objects = distinct(
    await (isFolder
      ? readFolder(path, budget, uidsOptional, problems)
      : readFile(path, budget, { uidsOptional })),
  );
  return uidsOptional ? withOwnerUids(objects) : objects;
}
