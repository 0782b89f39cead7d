import { existsSync, writeFile } from 'node:fs';
import { link, mkdir, open, opendir, rename, unlink } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { codeOf } from '../util/problems';
import { privateNameOf, temporaryName } from './file-names';
import { type BackupHeader, readHeader } from './header';

/** For a `catch`: another run may have removed the file first. */
export function ignoreMissing(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
}

/** The version in fs/promises makes a FileHandle, which costs more than the write. */
function writeFlushed(path: string, content: Buffer | string): Promise<void> {
  return promisify(writeFile)(path, content, { flag: 'wx', mode: 0o600, flush: true });
}

async function flushEntries(folder: string): Promise<void> {
  const handle = await open(folder, 'r');
  await handle.sync().finally(() => handle.close());
}

/** Gives a file a second name, unless that name is taken. */
function tryLink(path: string, newPath: string): Promise<boolean> {
  return link(path, newPath).then(
    () => true,
    () => false,
  );
}

/** File operations that are safe beside other runs, and against a kill at any point. They take no locks. */
export class BackupFolder {
  #lastFlush: Promise<void> = Promise.resolve();
  #nextFlush?: Promise<void>;

  constructor(
    readonly path: string,
    private readonly stop?: AbortSignal,
  ) {}

  async create(): Promise<void> {
    const folder = resolve(this.path);
    const firstCreated = await mkdir(folder, { recursive: true, mode: 0o700 });
    for (let each = folder; firstCreated && each.startsWith(firstCreated); each = dirname(each))
      await flushEntries(dirname(each));
  }

  /** Writes a test file to the folder, or to its nearest parent that exists. The file is empty, so it fits on a full disk. */
  async checkWritable(): Promise<void> {
    let nearest = resolve(this.path);
    while (!existsSync(nearest)) nearest = dirname(nearest);
    const probe = join(nearest, temporaryName());
    await writeFlushed(probe, '').finally(() => unlink(probe).catch(() => undefined));
  }

  /** Throws once the run is stopped, since a folder can have 100,000 files. */
  async *fileNames(): AsyncGenerator<string> {
    for await (const entry of await opendir(this.path, { bufferSize: 256 })) {
      this.stop?.throwIfAborted();
      if (entry.isFile()) yield entry.name;
    }
  }

  /** Puts a whole, flushed file under this name. True only if no other file had the name. */
  async write(fileName: string, content: Buffer): Promise<boolean> {
    const temporary = join(this.path, temporaryName());
    const path = join(this.path, fileName);
    let isNew: boolean;
    try {
      await writeFlushed(temporary, content);
      isNew = await tryLink(temporary, path);
      if (!isNew) await rename(temporary, path);
    } finally {
      // A temporary file that is left behind is removed with the expired backups.
      await unlink(temporary).catch(() => undefined);
    }
    await this.#flush();
    return isNew;
  }

  /**
   * Another run may replace a file between a check and its removal. So the file first gets a private name, and is
   * checked there. That is also a backup's name, so a kill in between loses nothing.
   */
  async removeIf(fileName: string, isRemovable: (header: BackupHeader) => boolean): Promise<boolean> {
    const path = join(this.path, fileName);
    const privatePath = join(this.path, privateNameOf(fileName));
    const passes = (candidate: string): boolean => {
      const header = readHeader(candidate);
      return typeof header !== 'string' && isRemovable(header);
    };
    try {
      if (!passes(path)) return false;
      await rename(path, privatePath);
      const removable = passes(privatePath);
      if (removable || (await tryLink(privatePath, path))) await unlink(privatePath);
      return removable;
    } catch (error) {
      ignoreMissing(error);
      return false;
    }
  }

  /** Callers wait together for the next flush, because a flush that has started may miss their file. */
  #flush(): Promise<void> {
    const start = (): Promise<void> => {
      this.#nextFlush = undefined;
      return flushEntries(this.path);
    };
    this.#nextFlush ??= this.#lastFlush.then(start, start);
    this.#lastFlush = this.#nextFlush;
    return this.#nextFlush;
  }
}
