/** Everything that is wrong with the configuration. */
export class ConfigError extends Error {
  constructor(readonly problems: readonly string[]) {
    super(problems.join('\n'));
  }
}

/** The path to a value in the configuration: `['rules', 0, 'minAge']`. */
export type KeyPath = readonly (string | number)[];

/** Records a problem, so that the checks can continue and report all problems. */
export type ReportProblem = (path: KeyPath, message: string) => void;

/** Returns a `ReportProblem` whose paths start at `parent`. */
export function below(reportProblem: ReportProblem, ...parent: KeyPath): ReportProblem {
  return (path, message) => {
    reportProblem([...parent, ...path], message);
  };
}
