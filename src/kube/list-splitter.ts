/** Everything up to the next bracket outside a string, or up to a string that does not end. */
const TO_NEXT_BRACKET = /[^"{}[\]]*(?:"[^"\\]*(?:\\.[^"\\]*)*"[^"{}[\]]*)*/sy;
const PLACEHOLDER = '0';

/**
 * Cuts the items out of a JSON list as its bytes arrive, so that a page of 500 large pods is never in
 * memory at once. It only counts brackets; `JSON.parse` checks each item and what is left around them.
 * Until then each byte is one character, since a chunk may end inside a longer one.
 */
export class ListSplitter {
  #depth = 0;
  /** Whether the value at the second level is an array. Only the entries of such arrays are cut out. */
  #inArray = false;
  #inItem = false;
  #item = '';
  #envelope = '';
  /** A string that the last chunk ended in. */
  #unended = '';

  constructor(private readonly onItem: (json: string) => void) {}

  write(chunk: Buffer): void {
    const text = this.#unended + chunk.toString('latin1');
    let start = 0;
    let at = nextBracket(text, 0);
    for (; at < text.length && text[at] !== '"'; at = nextBracket(text, at + 1)) {
      const opens = text[at] === '{' || text[at] === '[';
      this.#depth += opens ? 1 : -1;
      if (opens && this.#depth === 2) {
        this.#inArray = text[at] === '[';
      } else if (opens && this.#depth === 3 && this.#inArray) {
        this.#envelope += text.slice(start, at) + PLACEHOLDER;
        this.#inItem = true;
        start = at;
      } else if (!opens && this.#depth === 2 && this.#inItem) {
        this.onItem(decode(this.#item + text.slice(start, at + 1)));
        [this.#item, this.#inItem, start] = ['', false, at + 1];
      }
    }
    this.#unended = text.slice(at);
    if (this.#inItem) this.#item += text.slice(start, at);
    else this.#envelope += text.slice(start, at);
  }

  /** The list with a `0` in place of each item, or undefined if it stops part-way. */
  end(): string | undefined {
    return this.#depth > 0 ? undefined : decode(this.#envelope + this.#unended);
  }
}

function nextBracket(text: string, from: number): number {
  TO_NEXT_BRACKET.lastIndex = from;
  TO_NEXT_BRACKET.test(text);
  return TO_NEXT_BRACKET.lastIndex;
}

function decode(bytes: string): string {
  return /[\x80-\xff]/.test(bytes) ? Buffer.from(bytes, 'latin1').toString() : bytes;
}
