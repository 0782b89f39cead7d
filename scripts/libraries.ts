import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A package that has code in the bundle. */
export interface Library {
  name: string;
  version: string;
  /** An SPDX expression. */
  licence: string;
  licenceText: string;
}

interface Manifest {
  name: string;
  version: string;
  license?: string;
}

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

function readLibrary(folder: string): Library {
  const read = (file: string): string => readFileSync(join(folder, file), 'utf8');
  const { name, version, license } = JSON.parse(read('package.json')) as Manifest;
  const licenceFiles = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  if (!license || licenceFiles.length === 0)
    throw new Error(`${name} cannot be bundled: it names no licence, or has no licence file`);
  return { name, version, licence: license, licenceText: licenceFiles.map(read).join('\n') };
}

/** The libraries that these files belong to, sorted, with each version once. */
export function librariesOf(files: string[]): Library[] {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file) ?? []));
  const libraries = [...folders].map(readLibrary);
  const byUrl = new Map(libraries.map((library) => [packageUrlOf(library), library]));
  return [...byUrl].sort(([a], [b]) => a.localeCompare(b, 'en')).map(([, library]) => library);
}

/** The identifier by which scanners look a package up. */
export function packageUrlOf({ name, version }: Pick<Library, 'name' | 'version'>): string {
  return `pkg:npm/${name.replace('@', '%40')}@${encodeURIComponent(version)}`;
}

/** The licences require that their text is shipped with the code. */
export function licenceTextsOf(libraries: Library[]): string {
  return libraries
    .map(({ name, version, licenceText }) => `${name} ${version}\n\n${licenceText}`)
    .join('\n---\n\n');
}
