/**
 * A parser cannot be paused, and takes from 3 to over 30 bytes of memory for each character. So a dump is parsed in
 * pieces, between which the run checks its memory and handles signals.
 */

/** A cluster stores objects of up to 1.5 MiB. A larger piece could not be parsed within seconds. */
export const MAX_PIECE_MIB = 4;
const MAX_PIECE = MAX_PIECE_MIB * 2 ** 20;
const USUAL_PIECE = 32 * 1024;
/** What ends a YAML document, or one of several JSON answers that were appended to a file. */
const DOCUMENT_END = /[\r\n](?=---\s)|\}\s*\n(?=\{)/g;
/** The YAML lines that a list of objects can follow, with what opens such a list again. */
const OPENINGS: Partial<Record<string, string>> = { '---': '', 'items:': 'items:\n' };

/** A part of a file that is valid YAML or JSON by itself, if the file is. */
export interface Piece {
  text: string;
  /** What to add to a line of `text` to get the line in the file. */
  linesBefore: number;
  /** Whether it continues the list of the previous piece. */
  continues: boolean;
}

/** A place between two items of a list, with what closes the list before it and opens it again. */
interface Cut {
  end: number;
  closing: string;
  opening: string;
  start: number;
}

/** The positions of JSON's brackets and commas, outside strings. */
function* punctuationIn(text: string, from: number): Generator<number> {
  const characters = /[\\"{}[\],]/g;
  let inString = false;
  // This is much faster than `matchAll`, which makes an array for each match.
  for (characters.lastIndex = from; characters.test(text);) {
    const index = characters.lastIndex - 1;
    if (text[index] === '\\') characters.lastIndex++;
    else if (text[index] === '"') inString = !inString;
    else if (!inString) yield index;
  }
}

const DEPTH_CHANGE: Partial<Record<string, number>> = { '{': 1, '[': 1, '}': -1, ']': -1 };
const BARE_LIST = { depth: 1, opening: '[', closing: ']' };
const ITEMS_LIST = { depth: 2, opening: '{"items":[', closing: ']}' };

/** Cuts JSON at the commas of the list at the top, or of the list under `items`. */
function* bracketCuts(text: string, from: number): Generator<Cut> {
  const list = text[from] === '[' ? BARE_LIST : ITEMS_LIST;
  let inList = list === BARE_LIST;
  let depth = 0;
  let lastCut = 0;
  for (const index of punctuationIn(text, from)) {
    if (index - lastCut >= MAX_PIECE) return;
    const change = DEPTH_CHANGE[text.charAt(index)];
    depth += change ?? 0;
    if (depth !== list.depth) continue;
    if (change === 1 && list === ITEMS_LIST)
      inList = /[\s{,]"?items"?\s*:\s*\[$/.test(text.slice(Math.max(0, index - 32), index + 1));
    if (change !== undefined || !inList) continue;
    lastCut = index;
    yield { end: index, closing: list.closing, opening: list.opening, start: index + 1 };
  }
}

/** A line's indentation, and the dash, `items:`, `---` or other character that follows it. */
const LINE_START = /(?<![^\r\n])( *)(-(?=\s)|(?:items:|---)(?=[ \t]*[#\r\n])|[^\s#])/g;

/** Cuts YAML at the dashes of the list at the top, or of the list under `items`, except for the first dash. */
function* cutsIn(text: string): Generator<Cut> {
  /** It is undefined outside such a list. */
  let opening: string | undefined = '';
  let listIndent: string | undefined;
  let lastCut = 0;
  let previous = '---';
  for (const { 0: start, 1: indent, 2: token, index } of text.matchAll(LINE_START)) {
    if (index - lastCut > MAX_PIECE) return;
    // A document that starts with a bracket is JSON, or YAML in JSON's style.
    if (previous === '---' && /[{[]$/.test(start)) {
      yield* bracketCuts(text, index + start.length - 1);
      return;
    }
    previous = start;
    if (opening !== undefined && token === '-' && indent === (listIndent ?? indent)) {
      if (listIndent !== undefined) yield { end: index, closing: '', opening, start: index };
      listIndent = indent;
      lastCut = index;
    } else if (indent === '' || listIndent === undefined) {
      opening = OPENINGS[start];
      listIndent = undefined;
    }
  }
}

function* documentsIn(text: string): Generator<string> {
  let start = 0;
  let previous = 0;
  for (const { 0: separator, index } of text.matchAll(DOCUMENT_END)) {
    const end = index + separator.length;
    // A directive such as `%YAML 1.2` belongs to the document after it.
    if (!/(?<![^\r\n])%/.test(text.slice(previous, end))) {
      yield text.slice(start, end);
      start = end;
    }
    previous = end;
  }
  yield text.slice(start);
}

const lineBreaksIn = (text: string): number => text.match(/\r\n?|\n/g)?.length ?? 0;

/** Cuts a file between its documents, and a long list between its items. What cannot be cut stays one piece. */
export function* piecesOf(text: string): Generator<Piece> {
  let lines = 0;
  for (const document of documentsIn(text)) {
    let start = 0;
    let opening = '';
    const pieceTo = (end: number, closing: string): Piece => ({
      text: opening + document.slice(start, end) + closing,
      linesBefore: lines - lineBreaksIn(opening),
      continues: start > 0,
    });
    for (const cut of cutsIn(document)) {
      if (cut.end - start < USUAL_PIECE) continue;
      yield pieceTo(cut.end, cut.closing);
      lines += lineBreaksIn(document.slice(start, cut.end));
      ({ start, opening } = cut);
    }
    yield pieceTo(document.length, '');
    lines += lineBreaksIn(document.slice(start));
  }
}
