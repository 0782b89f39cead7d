import { expect, test } from '@jest/globals';
import { markdownLines } from '../../../src/output/markdown';
import { escaped } from '../../../src/output/markdown-text';
import { totalsOf } from '../../../src/output/totals';
import { ago, configMap, job, pod, secret, times } from '../../harness/objects';
import { sweep } from '../decide/sweep';
import { dryRun } from './dry-run';

const linesOf = async (situation, verbose = false) => [
  ...markdownLines((await sweep(situation)).report, 0, verbose),
];

test.each([
  ['a|b', 'a\\|b'],
  ['a\\|b', 'a\\\\\\|b'],
  ['*a* _b_ ~c~ `d` $e$', '\\*a\\* \\_b\\_ \\~c\\~ \\`d\\` \\$e\\$'],
  ['![a](b)', '\\!\\[a\\]\\(b\\)'],
  ['<b>&lt;', '\\<b\\>&amp;lt;'],
  ['@team #12', '@&#8203;team #&#8203;12'],
  ['https://example.com www.example.com', 'https:&#8203;//example.com www&#8203;.example.com'],
  ['Job/ci-1: done', 'Job/ci-1: done'],
])('Markdown shows %j as text', (text, expected) => {
  expect(escaped(text)).toBe(expected);
});

test('text from the cluster and the rules cannot end a cell or a line, or start HTML', async () => {
  const text = 'a|b\r\n<i>\u001b';
  const { report } = await sweep({
    objects: [
      secret('ci-1', { annotations: { note: text } }),
      job('ci-2', { completed: '2h', annotations: { note: text } }),
    ],
    rule: { name: text, kinds: ['jobs'], show: ['metadata.annotations.note'] },
  });
  report.problems.notice(text);
  report.clusterName = text;
  const lines = [...markdownLines(report, 0, false)].filter((line) => line.includes('a\\|b'));
  expect(lines).toHaveLength(4);
  for (const line of lines) expect(line).not.toMatch(/a\|b|<i>|\p{Cc}/u);
});

const work = job('ci-1', { completed: '2h' });

test('the totals count what is deleted with its owner once, and never as kept', async () => {
  const dependents = [
    secret('ci-young', { owner: work, age: '1m' }),
    secret('other', { owner: work }),
    pod('p', { owner: work, ended: '2h' }),
  ];
  const lines = await linesOf({ objects: [work, ...dependents, secret('ci-new', { age: '1m' })] });
  expect(lines.filter((line) => /\| \d+ \|$/.test(line)).sort()).toEqual([
    '| kept | Secret | too-young | 1 |',
    '| with its owner | Pod | - | 1 |',
    '| with its owner | Secret | - | 2 |',
    '| would delete | Job | finished | 1 |',
  ]);
});

test.each([
  [false, ['ci-marked']],
  [true, ['ci-marked', 'ci-new']],
])('with verbose %s, the kept objects with a row are %j', async (verbose, names) => {
  const marked = secret('ci-marked', { annotations: { 'sweeper/marked': ago('1h') } });
  const lines = await linesOf(
    { objects: [marked, secret('ci-new', { age: '1m' })], rule: { grace: '1d' } },
    verbose,
  );
  expect(lines.flatMap((line) => /^\| kept \| ci \| Secret\/(\S+)/.exec(line)?.[1] ?? []).sort()).toEqual(
    names,
  );
});

test.each([
  [false, 1],
  [true, 203],
])('with verbose %s, 203 deletes of one family have %d rows', async (verbose, count) => {
  const lines = await linesOf({ objects: times(203, (index) => secret(`ci-${index}`)) }, verbose);
  expect(lines.filter((line) => line.includes('Secret/'))).toHaveLength(count);
});

test.each<any>([
  [0, [work], undefined, 'passed: would delete 1 object'],
  [0, [secret('ci-1', { age: '1m' })], undefined, 'passed: every selected object is kept'],
  [0, [], undefined, 'passed: the rules select nothing'],
  [1, [work], 'no <b>way', 'failed: no \\<b\\>way'],
  [3, [work], undefined, 'failed: --fail-on-orphans found 1 leftover'],
])('with exit code %d, the first line is the verdict (%#)', async (exitCode, objects, error, verdict) => {
  const { report } = await sweep({ objects });
  if (error) report.problems.fail(error);
  expect([...markdownLines(report, exitCode, false)][0]).toBe(`### sweeper (dry run) ${verdict}`);
});

test.each([
  { plan: 'many rules', rules: 700, each: 1, text: '' },
  { plan: 'many namespaces', rules: 3, each: 400, text: '' },
  { plan: 'few objects with long reasons', rules: 2, each: 20, text: '_'.repeat(500) },
])(
  'a plan of $plan stays under 60,000 characters, with an example of each rule',
  async ({ rules, each, text }) => {
    const annotations = { a: text, b: text, c: text, d: text };
    const show = Object.keys(annotations).map((key) => `metadata.annotations.${key}`);
    const report = await dryRun(
      times(rules, (rule) =>
        times(each, (id) =>
          configMap(`r${rule}-map`, { namespace: `n${id}`, incarnation: `${id}`, annotations }),
        ),
      ),
      times(rules, (rule) => ({
        prefix: `r${rule}-`,
        kinds: ['cm'],
        reason: text || undefined,
        show: text ? show : [],
      })),
    );
    for (const id of times(99, String)) report.problems.notice(id + '*'.repeat(5000));
    const markdown = [...markdownLines(report, 0, false)].join('\n');
    expect(markdown.length).toBeLessThan(60_000);
    expect(times(rules, (rule) => `r${rule}-map`).filter((name) => !markdown.includes(name))).toEqual([]);
  },
);

test.each<any>([
  [1, false, undefined, undefined],
  [11, false, 11, ['n0', '1']],
  [13, false, 11, ['3 more', '6']],
  [13, true, 13, ['n0', '1']],
])(
  'the totals of %d namespaces, with verbose %s, have %s rows and end with %j',
  async (count, verbose, length, last) => {
    const [entry] = (await sweep({ objects: [work] })).report.entries;
    const entries = times(count, (index) =>
      times(index + 1, () => ({ ...entry, object: { ...entry.object, namespace: `n${index}` } })),
    );
    const rows = totalsOf(entries, verbose).find(({ heading }) => heading[0] === 'NAMESPACE')?.rows;
    expect([rows?.length, rows?.at(-1).cells]).toEqual([length, last]);
  },
);
