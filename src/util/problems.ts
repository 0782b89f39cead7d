import { formatCount } from './text';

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

/** The first so many messages, and one that counts the rest. */
export function firstProblems(messages: ReadonlySet<string>, most: number): string[] {
  const more = messages.size - most;
  return [...messages]
    .slice(0, most)
    .concat(more > 0 ? `and ${formatCount(more)} more, which -o json lists` : []);
}
