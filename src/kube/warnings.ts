import { shorten } from '../util/text';

/** Kubernetes uses the code 299. Node joins repeated headers with commas. */
const WARNING = /(?:^|,)\s*299 \S+ "((?:[^"\\]|\\.)*)"/g;
/** Each delete may bring a different warning. */
const MAX_WARNINGS = 20;
const LONGEST_WARNING = 500;

/** Turns `Warning` headers into messages, each of them once. */
export class ServerWarnings {
  readonly #seen = new Set<string>();

  constructor(private readonly onWarning?: (text: string) => void) {}

  read(header: string): void {
    // Node reads headers as Latin-1, and Kubernetes writes them as UTF-8.
    for (const [, quoted = ''] of Buffer.from(header, 'latin1').toString().matchAll(WARNING)) {
      if (this.#seen.size > MAX_WARNINGS) return;
      const text = shorten(quoted.replace(/\\(.)/g, '$1'), LONGEST_WARNING);
      if (this.#seen.has(text)) continue;
      this.#seen.add(text);
      this.onWarning?.(
        this.#seen.size > MAX_WARNINGS
          ? `the server sent more than ${MAX_WARNINGS} different warnings: the rest are not shown`
          : `the server warns: ${text}`,
      );
    }
  }
}
