import manifest from '../package.json';
import { type Library, packageUrlOf } from './libraries';

function componentOf(type: 'application' | 'library', library: Omit<Library, 'licenceText'>): object {
  const { name, version, licence } = library;
  const purl = packageUrlOf(library);
  return { type, 'bom-ref': purl, name, version, purl, licenses: [{ expression: licence }] };
}

/** The CycloneDX list of the bundled libraries. It has no time or serial number, so that builds are repeatable. */
export function sbomOf(libraries: Library[]): object {
  const sweeper = { name: manifest.name, version: manifest.version, licence: manifest.license };
  return {
    bomFormat: 'CycloneDX',
    specVersion: '1.5',
    version: 1,
    metadata: { component: componentOf('application', sweeper) },
    components: libraries.map((library) => componentOf('library', library)),
    dependencies: [{ ref: packageUrlOf(sweeper), dependsOn: libraries.map(packageUrlOf) }],
  };
}
