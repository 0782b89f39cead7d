/** What is known of a value before there is an object. In a signature, `A` and `B` stand for any one type. */
export interface Type {
  readonly name: string;
  readonly parameters: readonly Type[];
}

export const typeNamed = (name: string, ...parameters: Type[]): Type => ({ name, parameters });

export const DYN = typeNamed('dyn');
export const BOOL = typeNamed('bool');

export const isTypeVariable = ({ name }: Type): boolean => name.length === 1;

/** Reads `string,list<A>`. */
export function parseTypes(text: string): Type[] {
  const tokens = text.match(/\w+|[<>]/g) ?? [];
  const readList = (): Type[] => {
    const types: Type[] = [];
    for (let name = tokens.shift(); name && name !== '>'; name = tokens.shift())
      types.push(typeNamed(name, ...(tokens[0] === '<' && tokens.shift() ? readList() : [])));
    return types;
  };
  return readList();
}

export const parseType = (text: string): Type => parseTypes(text)[0] ?? DYN;

export function typeText({ name, parameters }: Type): string {
  return parameters.length > 0 ? `${name}<${parameters.map(typeText).join(', ')}>` : name;
}

/** The type that covers both. Undefined if no value can have both. */
export function commonType(a: Type, b: Type): Type | undefined {
  if (a.name === DYN.name || b.name === DYN.name) return DYN;
  if (a.name !== b.name) return undefined;
  const parameters = a.parameters.map((parameter, index) =>
    commonType(parameter, b.parameters[index] ?? DYN),
  );
  return parameters.every((parameter) => parameter !== undefined) ? { name: a.name, parameters } : undefined;
}

/** The type that covers all of these, or else `dyn`. */
export function coveringType(types: readonly Type[]): Type {
  return types.reduce((a, b) => commonType(a, b) ?? DYN, types[0] ?? DYN);
}

export interface Signature {
  readonly parameters: readonly Type[];
  readonly result: Type;
}

/** The type of a call's result. Undefined if the arguments do not fit. */
export function resultType(signature: Signature, args: readonly Type[]): Type | undefined {
  const variables = new Map<string, Type>();
  const fits = (wanted: Type, given: Type = DYN): boolean => {
    if (!isTypeVariable(wanted))
      return (
        (given.name === wanted.name || given.name === DYN.name) &&
        wanted.parameters.every((parameter, index) => fits(parameter, given.parameters[index]))
      );
    const common = commonType(variables.get(wanted.name) ?? given, given);
    if (common) variables.set(wanted.name, common);
    return common !== undefined;
  };
  const resolve = (type: Type): Type =>
    isTypeVariable(type)
      ? (variables.get(type.name) ?? DYN)
      : typeNamed(type.name, ...type.parameters.map(resolve));
  const fitting = signature.parameters.every((parameter, index) => fits(parameter, args[index]));
  return fitting ? resolve(signature.result) : undefined;
}
