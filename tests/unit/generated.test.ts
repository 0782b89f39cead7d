import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { generatedFiles } from '../../scripts/generated-files';
import { ROOT } from '../harness/paths';

test.each(Object.entries(generatedFiles()))('%s is current (or else: npm run generate)', (path, content) => {
  expect(readFileSync(join(ROOT, path), 'utf8')).toBe(content);
});
