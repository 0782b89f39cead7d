import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { ROOT } from '../harness/paths';

const read = (...path) => readFileSync(join(ROOT, ...path), 'utf8');
const manifest = JSON.parse(read('package.json'));
const sbom = JSON.parse(read('dist/sbom.cdx.json'));
const names = sbom.components.map(({ name }) => name);

test('the SBOM is a CycloneDX document about this release, which depends on each component once', () => {
  const purl = `pkg:npm/kubectl-sweeper@${manifest.version}`;
  const references = new Set(sbom.components.map((component) => component['bom-ref']));
  expect(references.size).toBe(names.length);
  expect(sbom).toMatchObject({
    bomFormat: 'CycloneDX',
    specVersion: '1.5',
    metadata: { component: { type: 'application', 'bom-ref': purl, purl } },
    dependencies: [{ ref: purl, dependsOn: [...references] }],
  });
});

test('it has each library that the source imports, what those bring with them, and no build tool', () => {
  const files = readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' });
  const source = files
    .filter((file) => /\.c?[jt]s$/.test(file))
    .map((file) => read('src', file))
    .join('\n');
  const imported = Object.keys(manifest.devDependencies).filter((name) =>
    new RegExp(`(from |import\\(|require\\()'${name}['/]`).test(source),
  );
  expect(imported).toContain('commander');
  expect(names).toEqual(expect.arrayContaining([...imported, '@noble/hashes']));
  expect(names.filter((name) => ['esbuild', 'jest', 'typescript'].includes(name))).toEqual([]);
});

test('each component has the version and licence of the lock file, and a package URL', () => {
  const locked = Object.entries<any>(JSON.parse(read('package-lock.json')).packages).map(([path, entry]) => {
    const name = path.split('node_modules/').at(-1);
    const purl = `pkg:npm/${name.replace(/^@/, '%40')}@${entry.version}`;
    const licenses = [{ expression: entry.license }];
    return { type: 'library', 'bom-ref': purl, name, version: entry.version, purl, licenses };
  });
  for (const component of sbom.components) expect(locked).toContainEqual(component);
});

test('LICENSES.txt has the text of the licence of each component', () => {
  const sections = read('dist/LICENSES.txt').split('\n---\n\n');
  expect(sections.map((section) => section.split('\n')[0])).toEqual(
    sbom.components.map(({ name, version }) => `${name} ${version}`),
  );
  expect(sections.filter((section) => !/permission|redistribution/i.test(section))).toEqual([]);
});
