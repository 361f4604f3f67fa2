import { classNamed, hierarchyOf, qualifiedName } from './classes';
import { annotationNamed, argumentOf, type ClassFacts, type Method, simpleName, type Variable } from './facts';
import { constantText, startPath } from './origins';
import type { TestMessage } from './place';
import type { Project } from './project';
import type { Site } from './site';
import { type Type, typeOfVariable } from './types';
import { callsNamed, parseMethodsMentioning } from './unparsed-methods';

const NOT_PAYLOAD = /^(Session|MessageHeaders|(Jms)?MessageHeaderAccessor|Exchange)$/;

/** The parameter that gets the message or its body. */
export function payloadOf({ parameters }: Method): Variable | undefined {
  return (
    parameters.find((each) => annotationNamed(each, 'Payload', 'MessageBody', 'Body')) ??
    parameters.find(
      (each) =>
        !annotationNamed(each, 'Header', 'Headers', 'MessageHeader') &&
        !NOT_PAYLOAD.test(simpleName(each.type?.name ?? '')),
    )
  );
}

export function testMessageFor(project: Project, { listener, scope }: Site): TestMessage {
  const parameter = listener && 'parameters' in listener ? payloadOf(listener) : undefined;
  if (!parameter?.type) return { bodyType: 'text' };
  const declared = parameter.type;
  // Spring's Message<Order> wraps the payload.
  const type = {
    ...(simpleName(declared.name) === 'Message' ? (declared.args[0] ?? declared) : declared),
    scope: parameter.scope,
  };
  const name = simpleName(type.name);
  if (name === 'BytesMessage' || (name === 'Array' && type.args[0]?.name === 'byte')) return { bodyType: 'bytes' };
  if (name === 'ObjectMessage') return { bodyType: 'object' };
  if (name === 'MapMessage') return { bodyType: 'map' };
  const owner = classNamed(project, type.name, type.scope);
  if (!owner && /^(String|Object|Any|(ActiveMQ)?(Text|Stream)?Message)$/.test(name)) return { bodyType: 'text' };
  const converter = converterFor(project, scope.facts.file);
  if (!converter && /Map$/.test(name) && !owner) return { bodyType: 'map' };
  const json = JSON.stringify(sampleOf(project, type, [], { left: MOST_FIELDS }), undefined, 2);
  const isSerializable =
    owner &&
    hierarchyOf(project, owner).some(({ supertypes }) =>
      supertypes.some((each) => simpleName(each.name) === 'Serializable'),
    );
  if (!converter && isSerializable) return { json, bodyType: 'object' };
  const className = owner
    ? qualifiedName(owner)
    : (JAVA_CLASSES[name] ?? type.scope.facts.imports.get(type.name) ?? type.name);
  const typeProperty =
    converter?.property === undefined
      ? undefined
      : { name: converter.property, value: converter.idOf(name) ?? className };
  return { json, bodyType: 'text', ...(typeProperty && { typeProperty }) };
}

const JAVA_CLASSES: Record<string, string> = {
  List: 'java.util.ArrayList',
  Set: 'java.util.HashSet',
  Map: 'java.util.HashMap',
};

/** The nearest converter that the application sets up: its type property, and the id that it maps to a class. */
function converterFor(
  project: Project,
  from: string,
): { property?: string; idOf(className: string): string | undefined } | undefined {
  const candidates = project
    .filesMentioning('MessageConverter')
    .filter(
      (file) =>
        project.hasJmsWord(file) &&
        /Jackson\w*MessageConverter|implements\s+MessageConverter|:\s*MessageConverter\s*\{/.test(project.textOf(file)),
    );
  const naming = candidates.filter((file) => /typeIdPropertyName/i.test(project.textOf(file)));
  const [file] = [naming, candidates].flatMap((files) => project.nearest(files, (each) => each, from));
  if (file === undefined) return undefined;
  const facts = project.factsOf(file);
  const { calls, text } = facts;
  const path = startPath(project);
  return {
    property: constantText(callsNamed(facts, 'setTypeIdPropertyName')[0]?.args[0], path),
    idOf(className) {
      if (!/typeIdMappings/i.test(text)) return undefined;
      parseMethodsMentioning(facts, className);
      for (const { args } of calls) {
        const index = args.findIndex((arg) => arg.kind === 'class' && simpleName(arg.type) === className);
        const before = args[index - 1];
        if (before)
          return (
            constantText(before, path) ??
            (before.kind === 'call' && before.name === 'getSimpleName' ? className : undefined)
          );
      }
      // Kotlin's "order" to Order::class.java, and an entry in XML.
      const pair = new RegExp(`"([^"]+)"(?:\\s+to\\s+|\\s+value="[\\w.]*\\.)${className.replace(/\W/g, '.')}\\b`);
      return pair.exec(text)?.[1];
    },
  };
}

const MOST_FIELDS = 500;

const SAMPLES: [RegExp, unknown][] = [
  [/^(String|CharSequence|URI|URL)$/, ''],
  [/^(char|Char|Character)$/, 'a'],
  [/^(boolean|Boolean)$/, false],
  [/^(byte|short|int|long|float|double|Byte|Short|Int|Integer|Long|Float|Double|Number|Big(Decimal|Integer))$/, 0],
  [/^UUID$/, '00000000-0000-0000-0000-000000000000'],
  [/^(Instant|Date|Timestamp|Calendar|(Offset|Zoned)DateTime)$/, '2000-01-01T00:00:00Z'],
  [/^LocalDateTime$/, '2000-01-01T00:00:00'],
  [/^LocalDate$/, '2000-01-01'],
  [/^LocalTime$/, '00:00:00'],
  [/^Duration$/, 'PT0S'],
  [/Map$|^(JsonNode|ObjectNode)$/, {}],
];

/** A value that Jackson reads as this type. `around` are the classes that it is inside, where a cycle ends with null. */
function sampleOf(project: Project, type: Type, around: ClassFacts[], budget: { left: number }): unknown {
  const name = simpleName(type.name);
  const owner = classNamed(project, type.name, type.scope);
  if (!owner) {
    const item = type.args[0] && sampleOf(project, { ...type.args[0], scope: type.scope }, around, budget);
    if (name === 'Array' && type.args[0]?.name === 'byte') return '';
    if (/(List|Set|Collection|Iterable|Array)$/.test(name)) return item === undefined || item === null ? [] : [item];
    if (name === 'Optional') return item ?? null;
    return SAMPLES.find(([pattern]) => pattern.test(name))?.[1] ?? (around.length === 0 ? {} : null);
  }
  const jsonName = (field: Variable): string =>
    constantText(
      argumentOf(annotationNamed(field, 'JsonProperty', 'SerializedName', 'JsonbProperty'), 'value'),
      startPath(project),
    ) ?? field.name;
  if (owner.isEnum) {
    const constant = owner.scope.variables.find(({ kind }) => kind === 'enum constant');
    return constant ? jsonName(constant) : null;
  }
  if (around.includes(owner)) return null;
  const isSnakeCase = /SnakeCase/.test(
    owner.annotations.map(({ from, to }) => owner.scope.facts.text.slice(from, to)).join(),
  );
  const fields = hierarchyOf(project, owner)
    .toReversed()
    .flatMap(({ scope }) => scope.variables)
    .filter((field) => !field.isStatic && !annotationNamed(field, 'JsonIgnore') && budget.left-- > 0);
  return Object.fromEntries(
    fields.map((field) => {
      const key =
        isSnakeCase && jsonName(field) === field.name
          ? field.name.replace(/\B[A-Z]/g, '_$&').toLowerCase()
          : jsonName(field);
      const fieldType = typeOfVariable(project, field);
      return [key, fieldType ? sampleOf(project, fieldType, [...around, owner], budget) : null];
    }),
  );
}
