/** Ends the output with what was left out for lack of a program, and how to get that program. */
export default class LeftOutReporter {
  onRunComplete(_, { numPendingTests }) {
    const { missingProgramsText } = globalThis;
    if (missingProgramsText && numPendingTests > 0)
      process.stderr.write(
        `\n${numPendingTests} tests were left out, because they need a missing program.\n${missingProgramsText}\n`,
      );
  }
}
