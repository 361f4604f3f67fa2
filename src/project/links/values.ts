import { classNamed } from './classes';
import { type Call, type Expression, simpleName, spanOf, stringAt, unknownAt } from './facts';
import { UNKNOWN } from './module-settings';
import { constantText, type Origin, originsOf, type Path } from './origins';
import type { PlaceKind } from './place';
import { DEFAULT_DESTINATION_SETTERS, objectsOf, type Property, propertyOf } from './properties';
import { springExpressions } from './spring-expressions';
import { apiTypeOf, classOf, mayBeJms } from './types';

/** A text that an expression may have. For a destination, and for a producer, it is the destination's name. */
export interface Value {
  /** It may have `${…}` to fill in, and `UNKNOWN` for parts that cannot be resolved. */
  text: string;
  /** Set for a destination, which a template or a container does not take for a name. */
  kind?: PlaceKind;
  isJndi?: boolean;
  /** Values with the same key are alternatives, of which the application uses one. */
  ambiguity?: string;
  callers: Call[];
  /** The string that has the whole text, if one has. */
  literal?: Expression;
}

/** Stands for a `$` that no framework reads as the start of a placeholder. */
const PLAIN_DOLLAR = '\ufffe';

/** These stand around a trimmed text with placeholders, whose spaces are known only once those are filled in. */
const TRIM_START = '\ufdd0';
const TRIM_END = '\ufdd1';
const TRIMMED = new RegExp(`${TRIM_START}\\s*|\\s*${TRIM_END}`, 'g');

/** A value's text as the program has it, after its placeholders were filled in. */
export function withoutMarks(text: string): string {
  return text.replaceAll(PLAIN_DOLLAR, '$').replace(TRIMMED, '');
}

const MOST_VALUES = 500;
const LONGEST_TEXT = 4096;

/** There is at least one. */
export function valuesOf(expression: Expression, path: Path): Value[] {
  const values = originsOf(expression, path).flatMap((origin) =>
    valuesAt(origin).map((value) =>
      value.isJndi ? { ...value, kind: kindOfVariables(origin.path) ?? value.kind } : value,
    ),
  );
  return values.length > 0 && values.length <= MOST_VALUES ? values : [valueOn(path, UNKNOWN)];
}

/** A JNDI name says nothing of its kind, but the type of a variable that holds the destination may. */
function kindOfVariables({ project, variables }: Path): PlaceKind | undefined {
  return variables
    .map(({ type, scope }) => type && apiTypeOf(project, { ...type, scope }))
    .find((type) => type === 'queue' || type === 'topic');
}

const valueOn = ({ callers, isJndi, ambiguity }: Path, text: string): Value => ({
  text,
  callers,
  isJndi,
  ambiguity,
});

function valuesAt({ expression, path }: Origin): Value[] {
  switch (expression.kind) {
    case 'string':
      if (path.expands && expression.value.includes('#{'))
        return joined(springExpressions(expression, expression.value, path), path);
      return [
        {
          ...valueOn(path, path.expands ? expression.value : expression.value.replaceAll('${', `${PLAIN_DOLLAR}{`)),
          literal: expression,
        },
      ];
    case 'literal':
      return [valueOn(path, expression.value)];
    case 'concat':
      // Numbers are added, not joined.
      if (expression.parts.every((part) => originsOf(part, path)[0]?.expression.kind === 'literal')) break;
      return joined(expression.parts, path);
    case 'setting': {
      const fallbacks = expression.fallback
        ? originsOf(expression.fallback, { ...path, expands: true }).flatMap(valuesAt)
        : [];
      const fallback = fallbacks.length === 1 && fallbacks[0]!.text ? `:${fallbacks[0]!.text}` : '';
      return [valueOn(path, `\${${expression.key}${fallback}}`)];
    }
    case 'call':
      return valuesOfCall(expression, path) ?? [valueOn(path, UNKNOWN)];
    default:
      break;
  }
  return [valueOn(path, UNKNOWN)];
}

function joined(parts: Expression[], path: Path): Value[] {
  let values = [valueOn(path, '')];
  for (const part of parts) {
    const next = valuesOf(asText(part, path), path);
    values = values.flatMap((left) =>
      next
        .filter((right) => !comeFromDifferentCalls(left, right))
        .map((right) => ({
          ...left,
          text: left.text + right.text,
          ambiguity: left.ambiguity ?? right.ambiguity,
          callers: [...new Set([...left.callers, ...right.callers])],
        })),
    );
    if (values.length > MOST_VALUES || values.some(({ text }) => text.length > LONGEST_TEXT))
      return [valueOn(path, UNKNOWN)];
  }
  return values;
}

/** An enum's constant is joined to a text by its `toString()`. */
function asText(part: Expression, { project }: Path): Expression {
  if (part.kind !== 'name' || !classOf(project, part)?.isEnum) return part;
  return { kind: 'call', name: 'toString', target: part, args: [], nameAt: part.from, ...spanOf(part) };
}

/** Whether two values were passed by different calls of one method, and so never occur together. */
export function comeFromDifferentCalls(a: Pick<Value, 'callers'>, b: Pick<Value, 'callers'>): boolean {
  return a.callers.some(
    (call) =>
      !b.callers.includes(call) && b.callers.some((other) => other.name === call.name && !a.callers.includes(other)),
  );
}

function valuesOfCall(call: Call, path: Path): Value[] | undefined {
  const { project } = path;
  const { name, args, target } = call;
  const [first] = args;
  const destination = (kind: PlaceKind, given: Expression | undefined, inner = path): Value[] =>
    valuesOf(given ?? unknownAt(call), inner).map((value) => ({ ...value, kind: value.kind ?? kind }));
  if (call.isNew) {
    const type = apiTypeOf(project, { name, args: [], scope: call.scope });
    const property = (...setters: string[]): Property | undefined => propertyOf(path, setters)[0];
    if (type === 'queue' || type === 'topic') {
      const set = property('setPhysicalName', 'setBaseQueueName', 'setBaseTopicName');
      // IBM's constructor takes the queue manager first.
      const given = simpleName(name) === 'MQQueue' ? args.at(-1) : first;
      return classNamed(project, name, call.scope) && !name.includes('ActiveMQ') && args.length !== 1
        ? undefined
        : destination(type, set?.expression ?? given, set?.path);
    }
    if (type === 'requestor' && args[1]) return valuesOf(args[1], path);
    const jndiName = simpleName(name) === 'JndiObjectFactoryBean' && property('setJndiName');
    if (jndiName) return destination('unknown', jndiName.expression, { ...jndiName.path, isJndi: true });
    return name === 'String' && first ? valuesOf(first, path) : undefined;
  }
  const created = /^create(Temporary)?(Queue|Topic)$/.exec(name);
  if (
    created &&
    (mayBeJms(project, call) || (target?.kind === 'name' && /JMSClient$|^ActiveMQDestination$/.test(target.name)))
  )
    return destination(created[2] === 'Queue' ? 'queue' : 'topic', created[1] ? undefined : args.at(-1));
  if (name === 'createDestination' && args[1]?.kind === 'name' && /^(QUEUE|TOPIC)(_TYPE)?$/.test(args[1].name))
    return destination(args[1].name.startsWith('QUEUE') ? 'queue' : 'topic', first);
  if (/^create(Producer|Sender|Publisher)$/.test(name))
    return destination(name === 'createProducer' ? 'unknown' : name === 'createSender' ? 'queue' : 'topic', first);
  if (/^(lookup|doLookup)$/.test(name) && first) return destination('unknown', first, { ...path, isJndi: true });
  if (/^getDefaultDestination(Name)?$/.test(name) && target) {
    const set = objectsOf(target, path).flatMap((object) => propertyOf(object.path, DEFAULT_DESTINATION_SETTERS));
    return set.length === 1 ? valuesOf(set[0]!.expression, set[0]!.path) : undefined;
  }
  if (name === 'getJMSReplyTo') return destination('unknown', undefined);
  if (name === 'resolveDestinationName' && args[1]) return valuesOf(args[1], path);
  if ((name === 'concat' || name === 'plus') && target && first) return joined([target, first], path);
  if (name === 'join' && target?.kind === 'name' && target.name === 'String' && args.length > 2)
    return joined(
      args
        .slice(1)
        .flatMap((arg) => [first!, arg])
        .slice(1),
      path,
    );
  if (/^(format|formatted)$/.test(name) && target) {
    const [pattern, ...rest] = target.kind === 'name' && target.name === 'String' ? args : [target, ...args];
    return pattern && formatted(pattern, rest, path);
  }
  if (/^(trim|strip)$/.test(name) && target && args.length === 0) {
    const trimmed = (text: string): string => (text.includes('${') ? TRIM_START + text + TRIM_END : text.trim());
    return valuesOf(target, path).map((value) => ({ ...value, text: trimmed(value.text) }));
  }
  if (/^(toUpperCase|toLowerCase|uppercase|lowercase)$/.test(name) && target) {
    const changed = (text: string): string => (/upper/i.test(name) ? text.toUpperCase() : text.toLowerCase());
    return valuesOf(target, path).map((value) => ({
      ...value,
      literal: undefined,
      text: value.text.includes('${') ? UNKNOWN : changed(value.text),
    }));
  }
  return undefined;
}

/** As `String.format` with `%s` and `%d`. */
export function formatted(pattern: Expression, args: Expression[], path: Path): Value[] | undefined {
  const pieces = constantText(pattern, path)?.split(/%[sd]/);
  if (!pieces || pieces.some((piece) => piece.includes('%'))) return undefined;
  const parts = pieces.flatMap((piece, index) => [
    ...(index > 0 ? [args[index - 1] ?? unknownAt(pattern)] : []),
    stringAt(pattern, piece),
  ]);
  return joined(parts, path);
}
