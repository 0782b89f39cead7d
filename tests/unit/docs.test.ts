import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { FLAG_KEYS, flagName } from '../../src/config/flags';
import { PRESET_NAMES } from '../../src/config/presets';
import { parseRulesFile } from '../../src/config/rules-file';
import { RULE_KEYS } from '../../src/config/schema';
import { OPERATIONS, RESULTS } from '../../src/model/operations';
import { KEEP_CODES, SWEEP_CODES } from '../../src/model/decision';
import { ROOT } from '../harness/paths';

const read = (page) => readFileSync(join(ROOT, page), 'utf8');
const inDocs = readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' }).map((name) =>
  join('docs', name),
);
const pages = ['README.md', 'chart/README.md', ...inDocs.filter((name) => name.endsWith('.md'))];

test.each([
  { page: 'docs/cli.md', terms: [...Object.keys(OPERATIONS), ...FLAG_KEYS.map(flagName), ...RESULTS] },
  { page: 'docs/safety.md', terms: [...KEEP_CODES, ...SWEEP_CODES] },
  { page: 'docs/rules.md', terms: Object.keys(RULE_KEYS) },
  { page: 'README.md', terms: PRESET_NAMES.map((name) => `docs/presets/${name}.md`) },
])('$page leaves nothing out', ({ page, terms }) => {
  expect(terms.filter((term) => !read(page).includes(term))).toEqual([]);
});

test.each(pages)('the links in %s lead somewhere', (page) => {
  const anchorsOf = (target) =>
    [...read(target).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...read(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the rules files and conditions in the docs are valid', () => {
  const blocks = pages.flatMap((page) =>
    [...read(page).matchAll(/```yaml\n((?:version|when):[^`]*)```/g)].map(([, text]) => text),
  );
  const files = blocks.map((text) =>
    text.startsWith('when') ? `version: 1\nrules:\n  - prefix: a\n    ${text}` : text,
  );
  expect(files.length).toBeGreaterThan(0);
  expect(files.flatMap((text) => parseRulesFile(text, 'docs').problems)).toEqual([]);
});

test('each kubectl command that keeps an object or suspends the CronJob lasts under Flux', () => {
  const commands = [...pages, 'chart/templates/NOTES.txt'].flatMap(
    (page) => read(page).match(/kubectl (annotate|label|patch) .*(sweeper\/(keep|ttl)|suspend).*/g) ?? [],
  );
  expect(commands.length).toBeGreaterThan(0);
  expect(commands.filter((each) => !each.includes('--field-manager=flux-client-side-apply'))).toEqual([]);
});
