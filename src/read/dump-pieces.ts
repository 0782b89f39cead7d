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
  /** Whether it goes on with the list of the piece before. */
  continues: boolean;
}

/** A place between two items of a list, with what closes the list before it and opens it again. */
interface Cut {
  end: number;
  closing: string;
  opening: string;
  start: number;
}

/** In JSON: the commas of the list at the top, or of the one under `items`. */
function* bracketCuts(text: string, from: number): Generator<Cut> {
  const isBare = text[from] === '[';
  const [listDepth, opening, closing] = isBare ? [1, '[', ']'] : [2, '{"items":[', ']}'];
  let [depth, inString, inList, lastCut] = [0, false, isBare, 0];
  const marks = /[\\"{}[\],]/g;
  // Much faster than `matchAll`, which makes an array for each mark.
  for (marks.lastIndex = from; marks.test(text) && marks.lastIndex - lastCut <= MAX_PIECE;) {
    const index = marks.lastIndex - 1;
    const mark = text[index];
    if (mark === '\\') marks.lastIndex++;
    if (mark === '"') inString = !inString;
    if (inString) continue;
    if (mark === '}' || mark === ']') depth--;
    if ((mark === '{' || mark === '[') && ++depth === 2 && !isBare)
      inList = /[\s{,]"?items"?\s*:\s*\[$/.test(text.slice(Math.max(0, index - 32), index + 1));
    if (mark !== ',' || depth !== listDepth || !inList) continue;
    lastCut = index;
    yield { end: index, closing, opening, start: index + 1 };
  }
}

/** In YAML: the dashes of the list at the top, or of the one under `items`, except for the first. */
function* cutsIn(text: string): Generator<Cut> {
  const lineStarts = /(?<![^\r\n])( *)(-(?=\s)|(?:items:|---)(?=[ \t]*[#\r\n])|[^\s#])/g;
  /** Undefined outside such a list. */
  let opening: string | undefined = '';
  let listIndent: string | undefined;
  let lastCut = 0;
  for (const { 1: indent = '', 2: mark, index } of text.matchAll(lineStarts)) {
    if (index - lastCut > MAX_PIECE) return;
    if (opening === '' && listIndent === undefined && (mark === '{' || mark === '[')) {
      yield* bracketCuts(text, index + indent.length);
      return;
    }
    if (opening !== undefined && mark === '-' && indent === (listIndent ?? indent)) {
      if (listIndent !== undefined) yield { end: index, closing: '', opening, start: index };
      [listIndent, lastCut] = [indent, index];
    } else if (indent === '' || listIndent === undefined) {
      opening = OPENINGS[`${indent}${mark}`];
      listIndent = undefined;
    }
  }
}

function* documentsIn(text: string): Generator<string> {
  let [start, previous] = [0, 0];
  for (const { 0: mark, index } of text.matchAll(DOCUMENT_END)) {
    const end = index + mark.length;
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
    let [start, opening] = [0, ''];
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
