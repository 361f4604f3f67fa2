import { componentNameOf, QUALIFIERS } from './beans';
import { hierarchyOf, subclassesOf } from './classes';
import {
  annotationNamed,
  argumentOf,
  type Call,
  type ClassFacts,
  CONSTRUCTOR,
  type Expression,
  type Method,
  type Variable,
} from './facts';
import { isTestFile, isXmlFile } from './files';
import type { Project } from './project';
import { classOf, methodOf, variableOf } from './types';
import { assignmentsTo, callsNamed } from './unparsed-methods';

const MOST_FILES_TO_SEARCH = 50;

export const isConstructorOrSetter = ({ name }: Method): boolean => name === CONSTRUCTOR || /^set[A-Z]/.test(name);

/** The calls of a method in the project, also through an interface. Those in tests count only if there is no other. */
export function callersOf(project: Project, method: Method): Call[] {
  const { owner } = method;
  const { file } = owner.scope.facts;
  const key = `callers ${file} ${owner.scope.facts.classes.indexOf(owner)} ${owner.methods.indexOf(method)}`;
  return project.memo.get(key, () => {
    project.memo.use(`facts ${file}`);
    const isConstructor = method.name === CONSTRUCTOR;
    const name = isConstructor ? owner.name : method.name;
    const hierarchy = isConstructor ? [owner] : hierarchyOf(project, owner);
    // A caller usually names the class, so the other files need not be parsed.
    const classes = isConstructor ? hierarchy : [...hierarchy, ...subclassesOf(project, owner)];
    const naming = owner.outer ? classes.flatMap((each) => project.filesNaming(each.name)) : project.filesNaming(name);
    const isCalledBy = (call: Call): boolean => {
      const called = methodOf(project, call);
      if (!called || called.owner === owner) return called === method;
      return hierarchy.includes(called.owner) && sameSignature(called, method) && !isOnOtherClass(project, call, owner);
    };
    const callsIn = (files: string[]): Call[] =>
      [...new Set(files)]
        .filter((each) => isXmlFile(each) || project.textOf(each).includes(name.replace(/^set./, '')))
        .flatMap((each) => callsNamed(project.factsOf(each), name))
        .filter(isCalledBy);
    let calls = callsIn([file, ...naming]);
    // A caller that inherits its field does not name the class.
    if (
      calls.length === 0 &&
      !isConstructorOrSetter(method) &&
      project.filesNaming(name).length <= MOST_FILES_TO_SEARCH
    )
      calls = callsIn(project.filesNaming(name));
    if (isTestFile(file)) return calls;
    const outsideTests = calls.filter(({ scope }) => !isTestFile(scope.facts.file));
    // What a test constructs or sets says nothing of how the application is wired.
    return outsideTests.length > 0 || isConstructorOrSetter(method) ? outsideTests : calls;
  });
}

/** Whether a call through an interface is made on an object that is known not to be an `owner`. */
function isOnOtherClass(project: Project, { target }: Call, owner: ClassFacts): boolean {
  const declared = target && classOf(project, target);
  if (!declared) return false;
  const variable = target.kind === 'name' ? variableOf(project, target) : undefined;
  const known = (variable && implementationIn(project, variable, declared)) ?? declared;
  return !hierarchyOf(project, owner).includes(known) && !hierarchyOf(project, known).includes(owner);
}

/** The class that a variable is given with `new`, or whose bean has the variable's qualifier or name. */
function implementationIn(project: Project, variable: Variable, declared: ClassFacts): ClassFacts | undefined {
  const { initializer, scope } = variable;
  const assigned = assignmentsTo(scope.facts, variable).map(({ value }) => value);
  if (initializer?.kind === 'call' && initializer.isNew && assigned.length === 0) return classOf(project, initializer);
  const parameters = assigned.flatMap((value) => (value.kind === 'name' && variableOf(project, value)) || []);
  const qualifier = [variable, ...parameters]
    .map((each) => argumentOf(annotationNamed(each, ...QUALIFIERS, 'Resource'), 'value', 'name'))
    .find(Boolean);
  if (qualifier && qualifier.kind !== 'string') return undefined;
  const name = qualifier?.value ?? variable.name;
  return subclassesOf(project, declared).find((subclass) => componentNameOf(subclass) === name);
}

/** A type parameter, such as `T`, stands for any type. */
function sameSignature(inherited: Method, method: Method): boolean {
  return (
    inherited.parameters.length === method.parameters.length &&
    inherited.parameters.every(
      ({ type }, index) => type?.name.length === 1 || type?.name === method.parameters[index]!.type?.name,
    )
  );
}

/** What a call passes for a parameter, or else its default value. */
export function argumentFor(call: Call, method: Method, parameter: Variable): Expression | undefined {
  const index = method.parameters.indexOf(parameter);
  const named = call.args[call.argNames?.indexOf(parameter.name) ?? -1];
  return named ?? (call.argNames?.[index] ? undefined : call.args[index]) ?? parameter.initializer;
}
