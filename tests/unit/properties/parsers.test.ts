import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { compileCondition } from '../../../src/config/condition';
import { parseDuration } from '../../../src/util/time';
import { InvalidValue } from '../../../src/util/problems';
import { parseRulesFile } from '../../../src/config/rules-file';
import { parseSelector } from '../../../src/config/selector';
import { parseShownField } from '../../../src/config/shown-field';
import { durationOf } from '../../../src/util/text';

fc.configureGlobal({ seed: 699, numRuns: Number(process.env.PROPERTY_RUNS ?? 500) });

/** Any text, but mostly one made of these words, which gets further into a parser. */
const textsOf = (words) =>
  fc.oneof(fc.string({ unit: 'binary', minLength: 1 }), {
    weight: 4,
    arbitrary: fc.string({ unit: fc.constantFrom<string>(...words.split('|')), minLength: 1, maxLength: 8 }),
  });

test.each([
  {
    name: 'duration',
    words: '1|0|99999|.|-|e| |h|m|M|s|days',
    check: (text) => expect(parseDuration(text)).toBeGreaterThan(0),
  },
  {
    name: 'selector',
    words: 'a|b.io/|1|=|!|,| | in |(|)|>|\n',
    check: (text) => {
      const parts = parseSelector(text);
      expect(parseSelector(parts.map((part) => part.text).join())).toEqual(parts);
    },
  },
  {
    name: 'field',
    words: `a|.|[|]|0|'|"|env`,
    check: (text) => expect(parseShownField(text).path).not.toEqual([]),
  },
  {
    name: 'condition',
    words: "object|pods|.a|.?b|[0]|size(|has(|.all(x,|(|)|true|null|==|!|'|[]|{}|&&",
    check: (text) =>
      expect(
        compileCondition(text).evaluate({ object: {}, owners: [], pods: [], now: new Date() }),
      ).toBeDefined(),
  },
])('any text is a $name or is refused as one, and some are', ({ words, check }) => {
  const accepted = [];
  fc.assert(
    fc.property(textsOf(words), (text) => {
      try {
        check(text);
        accepted.push(text);
      } catch (error) {
        if (!(error instanceof InvalidValue)) throw error;
      }
    }),
  );
  expect(accepted).not.toEqual([]);
});

test('a duration that sweeper prints reads back as the same', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 1e9 }), (seconds) => {
      expect(parseDuration(durationOf(seconds))).toBe(seconds);
    }),
  );
});

test('any text is a rules file with a rule, or has a problem with its line', () => {
  const yaml = textsOf('prefix: a|when|: |\n|  |- |[|]|{|}|&a |*a|<<|? |!|!!set |!!binary |"|#|---|~|,');
  fc.assert(
    fc.property(fc.constantFrom('', 'version: 1\nrules:\n- '), yaml, (start, text) => {
      const { file, problems } = parseRulesFile(start + text, 'rules.yaml');
      expect([...file.rules, ...problems]).not.toEqual([]);
      expect(problems.filter((problem) => !/^rules\.yaml:[1-9]\d*: /.test(problem))).toEqual([]);
    }),
  );
});
