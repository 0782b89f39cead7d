/** Everything that is wrong with the configuration. */
export class ConfigError extends Error {
  constructor(readonly problems: readonly string[]) {
    super(problems.join('\n'));
  }
}

/** The way to a value in the configuration: `['rules', 0, 'minAge']`. */
export type KeyPath = readonly (string | number)[];

/** Takes note of a problem, so that checking can go on and report them all. */
export type ReportProblem = (path: KeyPath, message: string) => void;

/** The same, for the values under one key. */
export function below(reportProblem: ReportProblem, ...parent: KeyPath): ReportProblem {
  return (path, message) => {
    reportProblem([...parent, ...path], message);
  };
}
