import type { ASTNode } from '@marcbachmann/cel-js';
import { spend } from './budget';
import { compileCall } from './calls';
import { type Code, constant, located, refuseTypes, type Scope } from './code';
import { compileBind, compileComprehension, compilePredicate, isComprehension, shortCircuit } from './macros';
import { refuse, textOf } from './syntax';
import { BOOL, commonType, coveringType, DYN, type Type, typeNamed } from './types';
import {
  equals,
  fail,
  memberOf,
  noSuchOverload,
  Optional,
  typeNameOf,
  TypeValue,
  Uint,
  type Value,
} from './values';

type NodeOf<Op> = Extract<ASTNode, { op: Op }>;
type Access = NodeOf<'.' | '.?' | '[]' | '[?]'>;
type Variables = ReadonlyMap<string, Code>;

const IF_MISSING = 'the spelling, or use .? and orValue() if it may be missing';

const TYPE_NAMES = new Map([
  ...['bool', 'int', 'uint', 'double', 'string', 'bytes', 'list', 'map', 'null_type', 'type'].map(
    (name) => [name, name] as const,
  ),
  ['google.protobuf.Timestamp', 'timestamp'],
  ['google.protobuf.Duration', 'duration'],
]);

/** A new list or map takes memory, however few entries it has. */
const STEPS_PER_LITERAL = 10;

/** Prefixes of CEL's function names, as in `optional.of`. */
const NAMESPACES = new Set(['optional', 'cel', 'sets', 'strings', 'format', 'math', 'lists', 'base64', 'ip']);

/** `a.b.c`, where it is only names. */
function dottedName(node: ASTNode): string {
  if (node.op === '.') return `${dottedName(node.args[0])}.${node.args[1]}`;
  return node.op === 'id' ? node.args : '';
}

function literal(node: ASTNode, value: Value): Code {
  if (typeof value === 'bigint' && BigInt.asIntN(64, value) !== value)
    refuse(`${textOf(node)} is too large for an int`, 'write it as a double, with .0');
  return constant(typeNamed(typeNameOf(value)), value);
}

function memberType(node: Access, container: Type, key: Type): Type {
  const [first = DYN, second = DYN] = container.parameters;
  if (container.name === DYN.name) return DYN;
  if (container.name === 'optional') return memberType(node, first, key);
  if (container.name === 'list' && commonType(key, typeNamed('int'))) return first;
  return container.name === 'map' && commonType(key, first) ? second : refuseTypes(node, container, key);
}

/** Names a field only if the expression does, since a computed key is the object's data. */
function describeMissing({ args: [container] }: Access, key: Value | undefined): string | undefined {
  if (typeof key !== 'string') return undefined;
  const text = textOf(container);
  return `${text === 'object' ? 'The object' : `\`${text}\``} has no field \`${key}\`.`;
}

/** A field or an index. After one optional step, every later step is optional too. */
function compileAccess(node: Access, scope: Scope, onlyPresence = false): Code {
  const [containerNode, keyNode] = node.args;
  const container = scope.compile(containerNode);
  const key = typeof keyNode === 'string' ? literal(node, keyNode) : scope.compile(keyNode);
  const isOptional = node.op.includes('?');
  const member = memberType(node, container.type, key.type);
  const type = isOptional || container.type.name === 'optional' ? typeNamed('optional', member) : member;
  let missing: string | undefined;
  return located(node, {
    type: onlyPresence ? BOOL : type,
    run(frame) {
      const given = container.run(frame);
      const inner = given instanceof Optional ? given.value : given;
      const found = inner === undefined ? undefined : memberOf(inner, key.run(frame));
      if (onlyPresence) return found !== undefined;
      if (isOptional || given instanceof Optional) return new Optional(found);
      if (found !== undefined) return found;
      if (Array.isArray(given))
        return fail('index out of range', 'use [?…] and orValue() if it may be missing');
      missing ??= describeMissing(node, key.constant);
      return missing
        ? fail(`${missing} Check ${IF_MISSING}`, undefined, '')
        : fail('no such key', `check ${IF_MISSING}`);
    },
  });
}

function compileMap(node: NodeOf<'map'>, scope: Scope): Code {
  const entries = node.args.map(([key, value]) => ({ key: scope.compile(key), value: scope.compile(value) }));
  const covering = (part: 'key' | 'value'): Type => coveringType(entries.map((entry) => entry[part].type));
  return located(node, {
    type: typeNamed('map', covering('key'), covering('value')),
    run(frame) {
      spend(STEPS_PER_LITERAL + entries.length);
      const map = new Map<Value, Value>();
      for (const entry of entries) {
        const key = entry.key.run(frame);
        if (typeof key === 'object' && !(key instanceof Uint)) noSuchOverload();
        if (key instanceof Uint && [...map.keys()].some((other) => equals(key, other))) fail('repeated key');
        map.set(key, entry.value.run(frame));
      }
      return map;
    },
  });
}

function compileValue(node: NodeOf<'value'>): Code {
  const value = node.args;
  const isUint = typeof value === 'object' && value !== null && !(value instanceof Uint8Array);
  return literal(node, isUint ? new Uint(value.value) : value);
}

function compileList(node: NodeOf<'list'>, scope: Scope): Code {
  const elements = node.args.map((element) => scope.compile(element));
  return {
    type: typeNamed('list', coveringType(elements.map((element) => element.type))),
    run(frame) {
      spend(STEPS_PER_LITERAL + elements.length);
      return elements.map((element) => element.run(frame));
    },
  };
}

function compileConditional(node: NodeOf<'?:'>, scope: Scope): Code {
  const holds = compilePredicate(node.args[0], scope);
  const yes = scope.compile(node.args[1]);
  const no = scope.compile(node.args[2]);
  const type = commonType(yes.type, no.type) ?? refuseTypes(node, yes.type, no.type);
  return { type, run: (frame) => (holds(frame) ? yes : no).run(frame) };
}

function compileFunction(node: NodeOf<'call'>, scope: Scope): Code {
  const [name, args] = node.args;
  if (name !== 'has') return compileCall(node, name, args, scope);
  if (args.length === 1 && args[0]?.op === '.') return compileAccess(args[0], scope, true);
  return refuse(`\`${textOf(node)}\` does not end in a field`, "write has(a.b), or 'b' in a");
}

function compileMethod(node: NodeOf<'rcall'>, scope: Scope, variables: Variables): Code {
  const [method, receiver, args] = node.args;
  const namespace = receiver.op === 'id' && !variables.has(receiver.args) ? receiver.args : '';
  if (namespace === 'cel' && method === 'bind') return compileBind(node, args, scope);
  if (NAMESPACES.has(namespace)) return compileCall(node, `${namespace}.${method}`, args, scope);
  if (isComprehension(method)) return compileComprehension(node, scope);
  return compileCall(node, `.${method}`, [receiver, ...args], scope);
}

function compileNode(node: ASTNode, scope: Scope, variables: Variables): Code {
  const name = dottedName(node);
  const typeName = TYPE_NAMES.get(name);
  const known = variables.get(name) ?? (typeName ? literal(node, new TypeValue(typeName)) : undefined);
  if (known) return known;

  switch (node.op) {
    case 'id':
      return refuse(`Unknown variable: ${node.args}`, 'it can use object, owners, pods and now');
    case 'value':
      return compileValue(node);
    case 'list':
      return compileList(node, scope);
    case 'map':
      return compileMap(node, scope);
    case '.':
    case '.?':
    case '[]':
    case '[?]':
      return compileAccess(node, scope);
    case '&&':
    case '||': {
      const operands = node.args.map((operand) => compilePredicate(operand, scope));
      const decisive = node.op === '||';
      return { type: BOOL, run: (frame) => shortCircuit(decisive, operands, (operand) => operand(frame)) };
    }
    case '?:':
      return compileConditional(node, scope);
    case '!_':
      return compileCall(node, '!', [node.args], scope);
    case '-_':
      // The smallest int is valid only with its sign.
      if (node.args.op === 'value' && typeof node.args.args === 'bigint')
        return literal(node, -node.args.args);
      return compileCall(node, '-', [node.args], scope);
    case 'call':
      return compileFunction(node, scope);
    case 'rcall':
      return compileMethod(node, scope, variables);
    default:
      return compileCall(node, node.op, node.args, scope);
  }
}

export interface Program extends Code {
  readonly notices: readonly string[];
}

/** Checks an expression's types and turns it into functions. Its frame starts with the values of `declared`. */
export function compileProgram(expression: ASTNode, declared: Record<string, Type>): Program {
  const notices = new Set<string>();
  let positions = 0;
  const scopeOf = (variables: Variables): Scope => {
    const scope: Scope = {
      compile: (node) => compileNode(node, scope, variables),
      notice: (text) => notices.add(text),
      declare(name, type) {
        const position = positions++;
        const variable: Code = { type, run: (frame) => frame[position] as Value };
        return [scopeOf(new Map([...variables, [name, variable]])), position];
      },
    };
    return scope;
  };
  let scope = scopeOf(new Map());
  for (const [name, type] of Object.entries(declared)) [scope] = scope.declare(name, type);
  return { ...scope.compile(expression), notices: [...notices] };
}
