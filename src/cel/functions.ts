import { isUtf8 } from 'node:buffer';
import { spend } from './budget';
import * as numbers from './numbers';
import { computedPattern } from './patterns';
import * as strings from './strings';
import * as time from './time';
import { parseType, parseTypes, type Signature } from './types';
import {
  type CelMap,
  checkedInt,
  compare,
  Duration,
  equals,
  fail,
  keysOf,
  lookUp,
  Optional,
  Timestamp,
  typeNameOf,
  TypeValue,
  Uint,
  type Value,
} from './values';

/** Implementations by signature. Each is called only with values of the signature's types. */
type Table = Record<string, (...args: never[]) => Value>;

/** Rows for each of several names or types. */
function forEach<T>(items: readonly T[], rows: (item: T) => Table): Table {
  return Object.fromEntries(items.flatMap((item) => Object.entries(rows(item))));
}

const divisor = (value: bigint): bigint => (value === 0n ? fail('division by zero') : value);

const INTEGER_OPERATORS: Record<string, (a: bigint, b: bigint) => bigint> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / divisor(b),
  '%': (a, b) => (b === -1n ? checkedInt(-a) * 0n : a % divisor(b)),
};

const ORDER_OPERATORS: Record<string, (order: number) => boolean> = {
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

const NUMBERS = ['int', 'double', 'uint'];
const ORDERED_PAIRS = [
  ...NUMBERS.flatMap((left) => NUMBERS.map((right) => `${left},${right}`)),
  ...['string', 'timestamp', 'duration', 'bool', 'bytes'].map((type) => `${type},${type}`),
];

const later = (start: Timestamp, nanoseconds: bigint): Timestamp =>
  new Timestamp(start.amount + nanoseconds, start.offsetMinutes);

const operators = (): Table => ({
  '==(A,A): bool': equals,
  '!=(A,A): bool': (a: Value, b: Value) => !equals(a, b),
  'in(A,list<A>): bool': (value: Value, list: Value[]) => list.some((each) => equals(value, each)),
  'in(A,map<A,B>): bool': (key: Value, map: CelMap) => lookUp(map, key) !== undefined,
  '!(bool): bool': (value: boolean) => !value,
  '-(int): int': (value: bigint) => checkedInt(-value),
  '-(double): double': (value: number) => -value,
  ...forEach(Object.entries(ORDER_OPERATORS), ([operator, holds]) =>
    forEach(ORDERED_PAIRS, (pair) => ({
      [`${operator}(${pair}): bool`]: (a: Value, b: Value) => holds(compare(a, b)),
    })),
  ),
  ...forEach(Object.entries(INTEGER_OPERATORS), ([operator, compute]) => ({
    [`${operator}(int,int): int`]: (a: bigint, b: bigint) => checkedInt(compute(a, b)),
    [`${operator}(uint,uint): uint`]: (a: Uint, b: Uint) => new Uint(compute(a.amount, b.amount)),
  })),
  '+(double,double): double': (a: number, b: number) => a + b,
  '-(double,double): double': (a: number, b: number) => a - b,
  '*(double,double): double': (a: number, b: number) => a * b,
  '/(double,double): double': (a: number, b: number) => a / b,
  '+(string,string): string': (a: string, b: string) => a + b,
  '+(bytes,bytes): bytes': (a: Uint8Array, b: Uint8Array) => Buffer.concat([a, b]),
  '+(list<A>,list<A>): list<A>': (a: Value[], b: Value[]) => {
    spend(a.length + b.length);
    return a.concat(b);
  },
  '+(duration,duration): duration': (a: Duration, b: Duration) => new Duration(a.amount + b.amount),
  '-(duration,duration): duration': (a: Duration, b: Duration) => new Duration(a.amount - b.amount),
  '-(timestamp,timestamp): duration': (a: Timestamp, b: Timestamp) => new Duration(a.amount - b.amount),
  '+(timestamp,duration): timestamp': (a: Timestamp, b: Duration) => later(a, b.amount),
  '+(duration,timestamp): timestamp': (a: Duration, b: Timestamp) => later(b, a.amount),
  '-(timestamp,duration): timestamp': (a: Timestamp, b: Duration) => later(a, -b.amount),
});

const conversions = (): Table => ({
  ...forEach([...NUMBERS, 'bool', 'string', 'bytes', 'timestamp', 'duration'], (type) => ({
    [`${type}(${type}): ${type}`]: (value: Value) => value,
  })),
  'dyn(A): dyn': (value: Value) => value,
  'type(A): type': (value: Value) => new TypeValue(typeNameOf(value)),
  'bool(string): bool': numbers.parseBool,
  'int(string): int': numbers.parseInt64,
  'int(double): int': numbers.doubleToInt,
  'int(uint): int': ({ amount }: Uint) => checkedInt(amount),
  'int(timestamp): int': time.unixSeconds,
  'uint(string): uint': numbers.parseUint64,
  'uint(double): uint': numbers.doubleToUint,
  'uint(int): uint': (value: bigint) => new Uint(value),
  'double(string): double': numbers.parseDouble,
  'double(int): double': Number,
  'double(uint): double': ({ amount }: Uint) => Number(amount),
  'string(bool): string': String,
  'string(int): string': String,
  'string(uint): string': ({ amount }: Uint) => String(amount),
  'string(double): string': numbers.formatDouble,
  'string(bytes): string': (bytes: Uint8Array) =>
    isUtf8(bytes) ? Buffer.from(bytes).toString() : fail('invalid UTF-8'),
  'string(timestamp): string': time.formatTimestamp,
  'string(duration): string': time.formatDuration,
  'bytes(string): bytes': (text: string) => Buffer.from(text),
  'timestamp(string): timestamp': time.parseTimestamp,
  'timestamp(int): timestamp': (seconds: bigint) => new Timestamp(seconds * time.SECOND),
  'duration(string): duration': time.parseDuration,
  'quantity(string): quantity': numbers.parseQuantity,
});

const DURATION_UNITS = {
  getHours: time.HOUR,
  getMinutes: time.MINUTE,
  getSeconds: time.SECOND,
  getMilliseconds: time.MILLISECOND,
};

/** A name that starts with a dot is a method, and its first parameter is the receiver. */
const functions = (): Table => ({
  ...forEach(['', '.'], (dot) => ({
    [`${dot}size(string): int`]: strings.sizeOf,
    [`${dot}size(list<A>): int`]: (list: Value[]) => BigInt(list.length),
    [`${dot}size(map<A,B>): int`]: (map: CelMap) => BigInt(keysOf(map).length),
    [`${dot}size(bytes): int`]: (bytes: Uint8Array) => BigInt(bytes.length),
    [`${dot}matches(string,string): bool`]: (text: string, source: string) =>
      computedPattern(source).matches(text),
  })),
  '.find(string,string): string': (text: string, source: string) => computedPattern(source).find(text),
  '.contains(string,string): bool': strings.contains,
  '.startsWith(string,string): bool': (text: string, part: string) => text.startsWith(part),
  '.endsWith(string,string): bool': (text: string, part: string) => text.endsWith(part),
  '.lowerAscii(string): string': (text: string) => text.replace(/[A-Z]+/g, (run) => run.toLowerCase()),
  '.upperAscii(string): string': (text: string) => text.replace(/[a-z]+/g, (run) => run.toUpperCase()),
  '.trim(string): string': strings.trim,
  ...forEach(['', ',int'], (last) => ({
    [`.indexOf(string,string${last}): int`]: strings.search.bind(null, 'indexOf'),
    [`.lastIndexOf(string,string${last}): int`]: strings.search.bind(null, 'lastIndexOf'),
    [`.substring(string,int${last}): string`]: strings.substring,
    [`.split(string,string${last}): list<string>`]: strings.split,
    [`.replace(string,string,string${last}): string`]: strings.replace,
  })),
  '.join(list<string>): string': strings.join,
  '.join(list<string>,string): string': strings.join,

  ...forEach(Object.entries(time.DATE_FIELDS), ([name, fieldOf]) =>
    forEach(['', ',string'], (last) => ({
      [`.${name}(timestamp${last}): int`]: (at: Timestamp, zone = '') =>
        BigInt(fieldOf(time.inZone(at, zone))),
    })),
  ),
  ...forEach(Object.entries(DURATION_UNITS), ([name, unit]) => ({
    [`.${name}(duration): int`]: ({ amount }: Duration) => amount / unit,
  })),

  '.isLessThan(quantity,quantity): bool': (a: Value, b: Value) => compare(a, b) < 0,
  '.isGreaterThan(quantity,quantity): bool': (a: Value, b: Value) => compare(a, b) > 0,
  '.compareTo(quantity,quantity): int': (a: Value, b: Value) => BigInt(Math.sign(compare(a, b))),

  'optional.of(A): optional<A>': (value: Value) => new Optional(value),
  'optional.none(): optional<dyn>': () => new Optional(),
  '.hasValue(optional<A>): bool': ({ value }: Optional) => value !== undefined,
  '.value(optional<A>): A': ({ value }: Optional) =>
    value === undefined ? fail('optional value missing', 'use orValue()') : value,
  // The compiler evaluates the argument of these two only if the receiver is empty.
  '.or(optional<A>,optional<A>): optional<A>': (_: Optional, other: Optional) => other,
  '.orValue(optional<A>,A): A': (_: Optional, other: Value) => other,
});

export interface Overload extends Signature {
  readonly name: string;
  readonly isConversion: boolean;
  readonly call: (...args: Value[]) => Value;
}

function overloadsIn(table: Table, isConversion = false): Overload[] {
  return Object.entries(table).map(([signature, call]) => {
    const [name = '', parameters = '', result = ''] = signature.split(/[()]/);
    return {
      name,
      parameters: parseTypes(parameters),
      result: parseType(result),
      isConversion,
      call: call as Overload['call'],
    };
  });
}

let overloads: Overload[] | undefined;

export function allOverloads(): readonly Overload[] {
  overloads ??= [
    ...overloadsIn(operators()),
    ...overloadsIn(conversions(), true),
    ...overloadsIn(functions()),
  ];
  return overloads;
}
