/** Well-formed text of at most `max` UTF-16 units. If it had to be cut, the last of them is `…`. */
export function shorten(text: string, max: number): string {
  const short = text.length > max ? `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
  // Encoding replaces a lone surrogate, and makes a copy that does not keep the long text in memory.
  return Buffer.from(short).toString();
}
