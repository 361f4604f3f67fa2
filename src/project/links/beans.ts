import { classNamed } from './classes';
import {
  type Annotation,
  annotationNamed,
  argumentOf,
  type ClassFacts,
  type Expression,
  type FileFacts,
  itemsOf,
  type Method,
  nameOf,
  simpleName,
  uncapitalized,
  type Variable,
} from './facts';
import { isXmlFile } from './files';
import type { Project } from './project';
import { type ApiType, apiTypeOf, isDestinationType, type Type, typeOf, typeOfVariable } from './types';
import { parseMethods } from './unparsed-methods';

/** What a Spring `@Bean`, a CDI `@Produces` or a bean in XML provides. */
export interface Bean {
  /** As they are written, since a name may be a constant. */
  names: (Expression | string)[];
  type?: Type;
  values: Expression[];
  isPrimary: boolean;
  /** The names of its annotations, any of which may be a qualifier. */
  annotations: string[];
  file: string;
}

export const QUALIFIERS = ['Qualifier', 'Named', 'Identifier'];

/** Quarkus needs no `@Produces` beside a qualifier, and every method of Micronaut's `@Factory` makes a bean. */
function providesBean(method: Method): boolean {
  const annotation = annotationNamed(method, 'Bean', 'Produces', 'Named', 'Identifier');
  return method.returns.length > 0 && (annotation ?? annotationNamed(method.owner, 'Factory')) !== undefined;
}

export function allBeans(project: Project): Bean[] {
  return project.memo.get('beans', () => {
    const words = ['@Bean', '@Produces', '@Factory', '@Named', '@Identifier', '<beans', ':beans', '<blueprint'];
    return [...new Set(words.flatMap((word) => project.filesMentioning(word)))]
      .filter((file) => project.hasJmsWord(file) || project.textOf(file).includes('@ConfigurationProperties'))
      .flatMap((file) => beansIn(project, project.factsOf(file)));
  });
}

export function beansIn(project: Project, facts: FileFacts): Bean[] {
  const { file } = facts;
  const isXml = isXmlFile(file);
  if (facts.classes.some((owner) => annotationNamed(owner, 'Factory'))) parseMethods(facts, () => true);
  return facts.classes.flatMap((owner) => {
    const fields = owner.scope.variables
      .filter((field) => isXml || annotationNamed(field, 'Produces'))
      .map((field) => ({ member: field, type: typeOfVariable(project, field), values: [nameOf(field)] }));
    const methods = owner.methods
      .filter((method) => providesBean(method))
      .map((method) => ({ member: method, type: returnTypeOf(project, method), values: method.returns }));
    return [...fields, ...methods].map(({ member, type, values }): Bean => {
      const given = itemsOf(argumentOf(annotationNamed(member, 'Bean'), 'value', 'name'));
      const qualifiers = itemsOf(argumentOf(annotationNamed(member, ...QUALIFIERS), 'value'));
      const names = [...(given.length > 0 ? given : [member.name]), ...qualifiers];
      const annotations = member.annotations.map(({ name }) => name);
      return { names, type, values, isPrimary: annotations.includes('Primary'), annotations, file };
    });
  });
}

/** The beans that could be injected into a variable of a JMS type. */
export function beansOfType(project: Project, wanted: ApiType): Bean[] {
  return project.memo.get(`beans of ${wanted}`, () =>
    allBeans(project).filter(({ type, values }) => {
      if (!type) return false;
      const declared = apiTypeOf(project, type);
      if (declared === wanted || (wanted === 'destination' && isDestinationType(declared))) return true;
      const actual = declared === 'destination' && values[0] && typeOf(project, values[0]);
      return actual && apiTypeOf(project, actual) === wanted;
    }),
  );
}

const COMPONENT =
  /^(Component|Service|Repository|(Rest)?Controller|Configuration(Properties)?|SpringBootApplication|Singleton|Stateless|\w+Scoped|Named)$/;

/** The name that a container gives the bean of this class. */
export function componentNameOf(owner: ClassFacts): string {
  const given = argumentOf(annotationNamed(owner, 'Component', 'Service', 'Configuration', 'Named'), 'value');
  return given?.kind === 'string' ? given.value : uncapitalized(owner.name);
}

/** Whether a container makes the one instance of the variable's class. */
export const isInComponent = ({ scope }: Pick<Variable, 'scope'>): boolean =>
  scope.owner.annotations.some(({ name }) => COMPONENT.test(simpleName(name)));

/** The `@ConfigurationProperties` on the `@Bean` method that makes this class, if there is exactly one. */
export function settingsAnnotationOfBean(project: Project, owner: ClassFacts): Annotation | undefined {
  const [annotation, ...others] = project.memo
    .get('files with settings beans', () =>
      project.filesMentioning('@ConfigurationProperties').filter((file) => project.textOf(file).includes('@Bean')),
    )
    .filter((file) => owner.name && project.textOf(file).includes(owner.name))
    .flatMap((file) => project.factsOf(file).classes.flatMap(({ methods }) => methods))
    .filter((method) => annotationNamed(method, 'Bean') && returnedClass(project, method) === owner)
    .flatMap((method) => annotationNamed(method, 'ConfigurationProperties') ?? []);
  return others.length === 0 ? annotation : undefined;
}

function returnedClass(project: Project, method: Method): ClassFacts | undefined {
  const type = returnTypeOf(project, method);
  return type && classNamed(project, type.name, type.scope);
}

function returnTypeOf(project: Project, { returnType, returns, owner }: Method): Type | undefined {
  return returnType ? { ...returnType, scope: owner.scope } : returns[0] && typeOf(project, returns[0]);
}
