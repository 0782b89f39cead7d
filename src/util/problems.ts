/** The notices, warnings and errors of a run, each of them once. A notice never changes the exit code. */
export class Problems {
  readonly notices = new Set<string>();
  readonly warnings = new Set<string>();
  readonly errors = new Set<string>();

  notice(message: string): void {
    this.notices.add(message);
  }

  warn(message: string): void {
    this.warnings.add(message);
  }

  fail(message: string): void {
    this.errors.add(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const { code } = Object(error) as { code?: unknown };
  return typeof code === 'string' ? code : undefined;
}

/** One value is wrong. The message gives the cause and the fix, and whoever catches it adds the place. */
export class InvalidValue extends Error {}
