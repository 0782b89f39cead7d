import { StringDecoder } from 'node:string_decoder';

/** Inside a string, everything up to its closing quote, or up to a backslash that ends the text. */
const TO_CLOSING_QUOTE = /[^"\\]*(?:\\.[^"\\]*)*/sy;
const PLACEHOLDER = '0';

/** The pattern for text in which every string ends, and every bracket closes within so many levels. */
function completeWithin(levels: number): string {
  const plain = String.raw`[^"{}[\]]*`;
  const nested = levels > 0 ? String.raw`|[{[]${completeWithin(levels - 1)}[}\]]` : '';
  return `${plain}(?:(?:"${TO_CLOSING_QUOTE.source}"${nested})${plain})*`;
}

const TO_NEXT_BRACKET = new RegExp(completeWithin(0), 'sy');
/** A pod has hundreds of brackets, and one match passes them several times faster than a loop does. */
const SKIPPED_LEVELS = 10;
const PAST_NESTED_VALUES = new RegExp(completeWithin(SKIPPED_LEVELS), 'sy');

/**
 * Cuts the items out of a JSON list as its bytes arrive, so that a page of 500 large pods is never in
 * memory at once. It only counts brackets; `JSON.parse` checks each item and what is left around them.
 */
export class ListSplitter {
  readonly #decoder = new StringDecoder();
  #depth = 0;
  /** Whether the value at the second level is an array. Only the entries of such arrays are cut out. */
  #inArray = false;
  #inItem = false;
  #inString = false;
  #item = '';
  #isTooDeep = false;
  #envelope = '';
  /** A backslash that the last chunk ended with, whose character is still to come. */
  #backslash = '';
  /** The first position in the current chunk that is in neither `#item` nor `#envelope` yet. */
  #start = 0;

  /** `maxNesting` counts the levels of objects and arrays, the item itself included. */
  constructor(
    private readonly maxNesting: number,
    private readonly onItem: (json: string, isTooDeep: boolean) => void,
  ) {}

  /** The size of the unfinished item and of what is around the items. */
  get heldBytes(): number {
    return this.#item.length + this.#envelope.length;
  }

  write(chunk: Buffer): void {
    const text = this.#backslash + this.#decoder.write(chunk);
    this.#start = 0;
    let at = this.#skip(text, 0);
    for (; at < text.length && text[at] !== '\\'; at = this.#skip(text, at + 1)) {
      const character = text[at];
      if (character === '"') this.#inString = !this.#inString;
      else if (character === '{' || character === '[') this.#open(text, at);
      else if (--this.#depth === 2 && this.#inItem) this.#endItem(text, at + 1);
    }
    this.#backslash = text.slice(at);
    if (this.#inItem) this.#item += text.slice(this.#start, at);
    else this.#envelope += text.slice(this.#start, at);
  }

  #open(text: string, at: number): void {
    this.#depth++;
    if (this.#depth === 2) {
      this.#inArray = text[at] === '[';
    } else if (this.#depth === 3 && this.#inArray) {
      this.#envelope += text.slice(this.#start, at) + PLACEHOLDER;
      this.#inItem = true;
      this.#isTooDeep = false;
      this.#start = at;
    } else if (this.#depth - 2 > this.maxNesting) {
      this.#isTooDeep = true;
    }
  }

  #endItem(text: string, end: number): void {
    this.onItem(this.#item + text.slice(this.#start, end), this.#isTooDeep);
    this.#item = '';
    this.#inItem = false;
    this.#start = end;
  }

  /** The list with a `0` in place of each item, or undefined if it stops part-way. */
  end(): string | undefined {
    return this.#depth > 0 ? undefined : this.#envelope + this.#backslash + this.#decoder.end();
  }

  #skip(text: string, from: number): number {
    const maySkipLevels = this.#inItem && this.#depth - 2 + SKIPPED_LEVELS <= this.maxNesting;
    const outsideStrings = maySkipLevels ? PAST_NESTED_VALUES : TO_NEXT_BRACKET;
    const pattern = this.#inString ? TO_CLOSING_QUOTE : outsideStrings;
    pattern.lastIndex = from;
    pattern.test(text);
    return pattern.lastIndex;
  }
}
