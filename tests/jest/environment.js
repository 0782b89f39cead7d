import { TestEnvironment } from 'jest-environment-node';

/** Jest keeps an error alone, or in a pair with the place where its test was declared. */
const isMissingProgram = (error) => [error].flat()[0]?.name === 'MissingProgramError';

/** Counts a test as skipped if it asked for a missing program. With REQUIRE_PROGRAMS, setup.ts has failed before. */
export default class SkipWithoutPrograms extends TestEnvironment {
  handleTestEvent({ name, test }, state) {
    if (name === 'test_done' && test.errors.some(isMissingProgram)) {
      test.errors = [];
      test.status = 'skip';
    }
    // These come from `afterAll`.
    if (name === 'run_finish')
      state.unhandledErrors = state.unhandledErrors.filter((error) => !isMissingProgram(error));
  }
}
