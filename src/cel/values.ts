import { PER_CHARACTER, spend } from './budget';

/** An error takes long to create, because it records the stack. */
const STEPS_PER_FAILURE = 50;

/** The answer is an error. Its text is fixed, so that it never holds an object's data. */
export class EvaluationFailure extends Error {
  constructor(
    problem: string,
    readonly fix?: string,
    /** The part of the expression that failed, as it was written. Empty if the problem names it. */
    public part?: string,
  ) {
    super(problem);
  }
}

export function fail(problem: string, fix?: string, part?: string): never {
  spend(STEPS_PER_FAILURE);
  throw new EvaluationFailure(problem, fix, part);
}

export const noSuchOverload = (): never => fail('no such overload', 'check the types of its values');

export const checkedInt = (value: bigint): bigint =>
  BigInt.asIntN(64, value) === value ? value : fail('numeric overflow');

/** A value that JavaScript has no type for, and that is ordered by one integer. */
export abstract class Scalar {
  abstract readonly type: string;
  constructor(readonly amount: bigint) {}
}

export class Uint extends Scalar {
  readonly type = 'uint';
  constructor(amount: bigint) {
    super(BigInt.asUintN(64, amount) === amount ? amount : fail('numeric overflow'));
  }
}

/** In nanoseconds. */
export class Duration extends Scalar {
  readonly type = 'duration';
  constructor(amount: bigint) {
    super(checkedInt(amount));
  }
}

const YEAR_1 = -62_135_596_800_000_000_000n;
const YEAR_10000 = 253_402_300_800_000_000_000n;

/** In nanoseconds since 1970. Only `string()` shows the offset that it was written with. */
export class Timestamp extends Scalar {
  readonly type = 'timestamp';
  constructor(
    amount: bigint,
    readonly offsetMinutes = 0,
  ) {
    super(amount >= YEAR_1 && amount < YEAR_10000 ? amount : fail('timestamp out of range'));
  }
}

/** In billionths. */
export class Quantity extends Scalar {
  readonly type = 'quantity';
}

export class Optional {
  constructor(readonly value?: Value) {}
}

export class TypeValue {
  constructor(readonly name: string) {}
}

/** A map in an object is a plain object. A map literal is a `Map`, since its keys need not be strings. */
export type CelMap = Map<Value, Value> | { readonly [key: string]: Value };
export type Value =
  null | boolean | bigint | number | string | Uint8Array | Scalar | Optional | TypeValue | Value[] | CelMap;

const PRIMITIVE_TYPES: Partial<Record<string, string>> = {
  string: 'string',
  boolean: 'bool',
  bigint: 'int',
  number: 'double',
};

export function typeNameOf(value: Value): string {
  const primitive = PRIMITIVE_TYPES[typeof value];
  if (primitive) return primitive;
  if (value === null) return 'null_type';
  if (Array.isArray(value)) return 'list';
  if (value instanceof Scalar) return value.type;
  if (value instanceof Optional) return 'optional';
  if (value instanceof TypeValue) return 'type';
  return value instanceof Uint8Array ? 'bytes' : 'map';
}

export const isMap = (value: Value): value is CelMap => typeNameOf(value) === 'map';

export function keysOf(map: CelMap): Value[] {
  const keys = map instanceof Map ? [...map.keys()] : Object.keys(map);
  spend(keys.length);
  return keys;
}

/** The length of a string or of bytes, and 0 for any other value. */
export const lengthOf = (value: Value): number =>
  typeof value === 'string' || value instanceof Uint8Array ? value.length : 0;

export function lookUp(map: CelMap, key: Value): Value | undefined {
  if (!(map instanceof Map)) return typeof key === 'string' && Object.hasOwn(map, key) ? map[key] : undefined;
  return map.get(typeof key === 'string' ? key : (keysOf(map).find((each) => equals(each, key)) ?? key));
}

function numberIn(value: Value): bigint | number | undefined {
  if (value instanceof Uint) return value.amount;
  return typeof value === 'bigint' || typeof value === 'number' ? value : undefined;
}

/** A map's value or a list's element. Undefined if there is none, as in a value of any other type. */
export function memberOf(container: Value, key: Value): Value | undefined {
  if (Array.isArray(container)) {
    const index = Number(numberIn(key));
    return Number.isInteger(index) ? container[index] : noSuchOverload();
  }
  if (typeof key === 'object' && !(key instanceof Uint)) return noSuchOverload();
  return isMap(container) ? lookUp(container, key) : undefined;
}

/** NaN if either is NaN, and undefined if either is no number. Beside a double, an integer is rounded to one. */
function compareNumbers(left: Value, right: Value): number | undefined {
  const a = numberIn(left);
  const b = numberIn(right);
  if (a === undefined || b === undefined) return undefined;
  if (typeof a === 'bigint' && typeof b === 'bigint') return Number(a - b);
  return Number(a) === Number(b) ? 0 : Number(a) - Number(b);
}

/** Negative, zero or positive, for two numbers or two values of one type that has an order. */
export function compare(a: Value, b: Value): number {
  const order = compareNumbers(a, b);
  if (order !== undefined) return Number.isNaN(order) ? fail('NaN has no order') : order;
  if (a instanceof Scalar && b instanceof Scalar) return Number(a.amount - b.amount);
  if (typeof a === 'boolean') return Number(a) - Number(b);
  return Buffer.compare(Buffer.from(a as string | Uint8Array), Buffer.from(b as string | Uint8Array));
}

const bothMissingOrEqual = (a?: Value, b?: Value): boolean =>
  a === undefined || b === undefined ? a === b : equals(a, b);

function mapsEqual(a: CelMap, b: CelMap): boolean {
  const keys = keysOf(a);
  return (
    keys.length === keysOf(b).length &&
    keys.every((key) => bothMissingOrEqual(lookUp(a, key), lookUp(b, key)))
  );
}

function equalsInOneType(a: Value, b: Value): boolean {
  if (a instanceof Optional && b instanceof Optional) return bothMissingOrEqual(a.value, b.value);
  if (a instanceof TypeValue && b instanceof TypeValue) return a.name === b.name;
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((element, index) => bothMissingOrEqual(element, b[index]));
  return isMap(a) && isMap(b) ? mapsEqual(a, b) : compare(a, b) === 0;
}

export function equals(a: Value, b: Value): boolean {
  spend(1 + lengthOf(a) * PER_CHARACTER.read);
  if (typeof a === 'string' || typeof a === 'boolean' || a === null || b === null) return a === b;
  const order = compareNumbers(a, b);
  if (order !== undefined) return order === 0;
  if (typeNameOf(a) === typeNameOf(b)) return equalsInOneType(a, b);
  return a instanceof Quantity ? noSuchOverload() : false;
}
