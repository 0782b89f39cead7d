/**
 * A Stryker test runner for the table tests. Under jest each mutant takes over a second, since jest loads every
 * library anew and cannot stop at the first failure. This one stays in its process, and stops there.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { compileFunction } from 'node:vm';
import { build } from 'esbuild';
import { expect } from 'expect';

const FOLDERS = ['tests/unit/decide', 'tests/unit/act'];
const require = createRequire(import.meta.url);
/** How the instrumented source learns which mutant is active, and tells what it covered. */
const stryker = (globalThis.__stryker__ ??= {});

const keepFileUrls = ({ onLoad }) =>
  onLoad({ filter: /\.ts$/ }, ({ path }) => ({
    contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', JSON.stringify(pathToFileURL(path))),
    loader: 'ts',
  }));

async function compileTests() {
  const files = FOLDERS.flatMap((folder) => readdirSync(folder).map((file) => `./${folder}/${file}`));
  // The presets' incidents are loaded by name, which a bundle cannot do.
  const contents = files
    .filter((file) => !file.endsWith('/presets.test.ts'))
    .map((file) => `import '${file}';`)
    .join('');
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: process.cwd() },
    plugins: [{ name: 'file URLs', setup: keepFileUrls }],
    bundle: true,
    packages: 'external',
    format: 'cjs',
    platform: 'node',
    write: false,
  });
  return compileFunction(outputFiles[0].text, ['require']);
}

/** Loads the source afresh, since a mutant may change what it does on loading. */
function collectTests(compiled) {
  const tests = [];
  const withEach = (declare) =>
    Object.assign(declare, {
      each: (rows) => (title, body) =>
        rows.forEach((row) =>
          declare(row?.name ?? title, () => (Array.isArray(row) ? body(...row) : body(row))),
        ),
    });
  const globals = {
    expect,
    describe: withEach((_, body) => body()),
    test: withEach((name, body) => tests.push({ id: String(tests.length), name, body })),
  };
  compiled((name) => (name === '@jest/globals' ? globals : require(name)));
  return tests;
}

class TableRunner {
  lastKills = new Map();
  capabilities = () => ({ reloadEnvironment: true });

  async init() {
    this.compiled = await compileTests();
  }

  async dryRun() {
    const tests = [];
    for (const { id, name, body } of collectTests(this.compiled)) {
      const start = performance.now();
      stryker.currentTestId = id;
      await body();
      tests.push({ id, name, status: 0, timeSpentMs: performance.now() - start });
    }
    return { status: 'complete', tests, mutantCoverage: stryker.mutantCoverage };
  }

  /** Only a mutant of code that runs on loading needs a new load. The others run in code that V8 has optimised. */
  testsFor(mutantActivation) {
    if (mutantActivation === 'static') return collectTests(this.compiled);
    const { activeMutant } = stryker;
    stryker.activeMutant = undefined;
    this.loaded ??= collectTests(this.compiled);
    stryker.activeMutant = activeMutant;
    return this.loaded;
  }

  async mutantRun({ activeMutant, testFilter, hitLimit, mutantActivation }) {
    Object.assign(stryker, { activeMutant: activeMutant.id, hitLimit, hitCount: 0 });
    const covering = testFilter && new Set(testFilter);
    const killedBy = [];
    let nrOfTests = 0;
    try {
      // The test that killed a neighbouring mutant is the most likely to kill this one.
      const lastKillOf = ({ id }) => this.lastKills.get(id) ?? 0;
      const tests = this.testsFor(mutantActivation).toSorted((a, b) => lastKillOf(b) - lastKillOf(a));
      for (const { id, body } of tests.filter((each) => covering?.has(each.id) ?? true)) {
        killedBy[0] = id;
        nrOfTests++;
        await body();
      }
      return { status: 'survived', nrOfTests };
    } catch (error) {
      if (stryker.hitCount > hitLimit) return { status: 'timeout' };
      this.lastKills.set(killedBy[0], performance.now());
      return { status: 'killed', killedBy, nrOfTests, failureMessage: String(error).slice(0, 500) };
    }
  }
}

export const strykerPlugins = [{ kind: 'TestRunner', name: 'tables', injectableClass: TableRunner }];
