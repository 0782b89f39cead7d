import { describeMissing, provideTools } from './harness/missing-programs';

/** `npm run test:programs`: installs the programs that the tests need, and fails if one is still missing. */

try {
  const missing = provideTools();
  if (Object.keys(missing).length > 0) throw new Error(describeMissing(missing));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
