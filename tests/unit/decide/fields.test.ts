import { expect, test } from '@jest/globals';
import { fieldsOf } from '../../../src/model/fields';
import { object, SECRET_VALUE } from '../../harness/objects';
import { sweep } from './sweep';

const WITHHELD = '(not shown: name a single value)';
const widget = object('Widget', 'ci-1', { labels: { 'example.com/team': 'build' } });
widget.status = {
  text: 'lost',
  long: 'x'.repeat(300),
  count: 0,
  share: 0.5,
  ready: false,
  nothing: null,
  largestExact: 2 ** 53 - 1,
  runId: 2n ** 53n + 1n,
  list: ['a', 1],
  containers: [{ name: 'main', env: [{ value: SECRET_VALUE }] }],
};

async function shown(show) {
  const { decisions } = await sweep({
    objects: [widget],
    rule: { name: 'mine', kinds: 'widgets', when: 'true', show },
  });
  const [{ object, rule, reasons }] = decisions;
  return { fields: fieldsOf(object, rule), message: reasons[0].message };
}

test.each([
  { path: 'status.text', value: 'lost' },
  { path: 'status.count', value: 0 },
  { path: 'status.share', value: 0.5 },
  { path: 'status.ready', value: false },
  { path: 'status.nothing', value: null },
  { path: 'status.largestExact', value: 9007199254740991 },
  { path: 'status.runId', value: '9007199254740993' },
  { path: 'status.list', value: ['a', 1] },
  { path: 'status.containers[0].name', value: 'main' },
  { path: "metadata.labels['example.com/team']", value: 'build' },
  { path: 'status', value: WITHHELD },
  { path: 'status.containers', value: [WITHHELD] },
])('$path is shown as $value', async ({ path, value }) => {
  expect((await shown(path)).fields).toEqual([[path, value]]);
});

test.each(['spec.missing', 'status.text[0]', 'status.nothing.below', 'status.list[2]', 'status.constructor'])(
  '%s is left out',
  async (path) => {
    expect((await shown(path)).fields).toEqual([]);
  },
);

test('the reason carries the fields, with long ones shortened', async () => {
  expect((await shown(['status.text', 'status.list', 'status.long'])).message).toBe(
    `the condition of the rule mine holds; status.text: lost; status.list: ["a",1]; status.long: ${'x'.repeat(199)}…`,
  );
});
