const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const OPEN_BRACKET = 0x5b;
const CLOSE_BRACKET = 0x5d;
const PLACEHOLDER = Buffer.from('0');

/**
 * Cuts the items out of a JSON list as its bytes arrive, so that a page of 500 large pods is never in
 * memory at once. It only counts brackets; `JSON.parse` checks each item and what is left around them.
 */
export class ListSplitter {
  #depth = 0;
  #inString = false;
  #escaped = false;
  /** Whether the value at the second level is an array. Only the entries of such arrays are cut out. */
  #inArray = false;
  #inItem = false;
  #item: Buffer[] = [];
  readonly #envelope: Buffer[] = [];

  constructor(private readonly onItem: (json: string) => void) {}

  write(chunk: Buffer): void {
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (this.#inString) {
        if (this.#escaped) this.#escaped = false;
        else if (byte === BACKSLASH) this.#escaped = true;
        else if (byte === QUOTE) this.#inString = false;
      } else if (byte === QUOTE) {
        this.#inString = true;
      } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
        if (++this.#depth === 2) this.#inArray = byte === OPEN_BRACKET;
        if (this.#depth !== 3 || !this.#inArray) continue;
        // A copy, since a view would hold on to the whole chunk.
        this.#envelope.push(Buffer.from(chunk.subarray(start, at)), PLACEHOLDER);
        this.#inItem = true;
        start = at;
      } else if ((byte === CLOSE_BRACE || byte === CLOSE_BRACKET) && --this.#depth === 2 && this.#inItem) {
        this.#emit(chunk.subarray(start, at + 1));
        start = at + 1;
      }
    }
    (this.#inItem ? this.#item : this.#envelope).push(chunk.subarray(start));
  }

  /** The list with a `0` in place of each item, or undefined if it stops part-way. */
  end(): string | undefined {
    return this.#depth > 0 ? undefined : Buffer.concat(this.#envelope).toString();
  }

  #emit(tail: Buffer): void {
    const bytes = this.#item.length === 0 ? tail : Buffer.concat([...this.#item, tail]);
    this.#item = [];
    this.#inItem = false;
    this.onItem(bytes.toString());
  }
}
