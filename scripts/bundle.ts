import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { build, type Plugin } from 'esbuild';
import { librariesOf, licenceTextsOf } from './libraries';
import { sbomOf } from './sbom';

/**
 * client-node's KubeConfig imports its generated clients, node-fetch and a SOCKS agent for methods that
 * sweeper never calls. They are half of the bundle and of the start-up time.
 */
const withoutGeneratedClients: Plugin = {
  name: 'without-generated-clients',
  setup(bundler) {
    bundler.onResolve({ filter: /^(\.\/gen\/index\.js|node-fetch|socks-proxy-agent)$/ }, ({ importer }) =>
      /client-node.dist.config\.js$/.test(importer) ? { path: 'unused', namespace: 'unused' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'unused' }, () => ({
      contents: 'export let createConfiguration, ServerConfiguration, Headers, SocksProxyAgent;',
    }));
  },
};

rmSync('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ['src/cli/main.ts'],
  outdir: 'dist',
  bundle: true,
  // What only some runs need (metrics, a SOCKS proxy) is loaded by those runs alone.
  splitting: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  plugins: [withoutGeneratedClients],
  metafile: true,
  legalComments: 'none',
  banner: {
    js: "import{createRequire as $require}from'node:module';const require=$require(import.meta.url);",
  },
});
cpSync('src/config/presets', 'dist/presets', { recursive: true });
const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
const libraries = librariesOf(bundled);
writeFileSync('dist/LICENSES.txt', licenceTextsOf(libraries));
writeFileSync('dist/sbom.cdx.json', `${JSON.stringify(sbomOf(libraries), null, 2)}\n`);
