import { checkedInt, fail, Quantity, Uint } from './values';

export function parseBool(text: string): boolean {
  if (/^(1|t|T|true|True|TRUE)$/.test(text)) return true;
  return /^(0|f|F|false|False|FALSE)$/.test(text) ? false : fail('expected true or false');
}

export const parseInt64 = (text: string): bigint =>
  /^[+-]?\d+$/.test(text) ? checkedInt(BigInt(text)) : fail('expected an int such as 42 or -7');

export const parseUint64 = (text: string): Uint =>
  /^\d+$/.test(text) ? new Uint(BigInt(text)) : fail('expected a uint such as 42');

export const doubleToInt = (value: number): bigint =>
  Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : fail('numeric overflow');

export const doubleToUint = (value: number): Uint =>
  value >= 0 && value < 2 ** 64 ? new Uint(BigInt(Math.trunc(value))) : fail('numeric overflow');

const DECIMAL = /^(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/;
const HEXADECIMAL = /^0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/;

/** As Go's `strconv.ParseFloat`, which allows `_` between digits. */
export function parseDouble(text: string): number {
  if (/^nan$/i.test(text)) return NaN;
  const sign = text.startsWith('-') ? -1 : 1;
  const unsigned = text.toLowerCase().replace(/^[+-]/, '');
  if (/^inf(inity)?$/.test(unsigned)) return sign * Infinity;
  const separator = unsigned.startsWith('0x') ? /(?<=[\da-fx])_(?=[\da-f])/g : /(?<=\d)_(?=\d)/g;
  const digits = unsigned.replace(separator, '');
  const [, whole = '', fraction = '', exponent] = HEXADECIMAL.exec(digits) ?? [];
  if (!exponent && !DECIMAL.test(digits)) return fail('expected a double such as 1.5 or 2e3');
  const size = exponent
    ? Number(`0x${whole}${fraction}`) * 2 ** (Number(exponent) - 4 * fraction.length)
    : Number(digits);
  return Number.isFinite(size) ? sign * size : fail('numeric overflow');
}

export const formatDouble = (value: number): string =>
  Math.abs(value) === Infinity ? `${value > 0 ? '+' : '-'}Inf` : String(value);

const QUANTITY = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d{1,3}))?$/;
const LARGEST_BINARY_QUANTITY = (2n ** 63n - 1n) * 10n ** 9n;

/** As Kubernetes does, it rounds away from zero to a billionth, and caps what has a binary suffix. */
export function parseQuantity(text: string): Quantity {
  const [, sign, whole = '', fraction = '', binary, decimal, exponent = '0'] =
    QUANTITY.exec(text) ?? fail('expected a quantity such as 500m or 10Gi');
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(binary ? ' KMGTPE'.indexOf(binary) : 0);
  const power = (decimal ? 3 * 'num kMGTPE'.indexOf(decimal) : Number(exponent) + 9) - fraction.length;
  const scale = 10n ** BigInt(Math.abs(power));
  const exact = power >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  const size = binary && exact > LARGEST_BINARY_QUANTITY ? LARGEST_BINARY_QUANTITY : exact;
  return new Quantity(sign === '-' ? -size : size);
}
