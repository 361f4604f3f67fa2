import { hierarchyOf, subclassesOf } from './classes';
import { type Call, CONSTRUCTOR, type Expression, type Method, type Variable } from './facts';
import { isTestFile, isXmlFile } from './files';
import type { Project } from './project';
import { methodOf } from './types';
import { callsNamed } from './unparsed-methods';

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
    // A caller names the class somewhere, so the other files need not be parsed.
    const classes = isConstructor ? hierarchy : [...hierarchy, ...subclassesOf(project, owner)];
    const naming = owner.outer
      ? classes.flatMap((each) => project.filesNaming(each.name))
      : project.filesMentioning(name);
    const files = new Set([file, ...naming]);
    const isCalled = (called: Method | undefined): boolean =>
      called === method ||
      (called !== undefined &&
        called.owner !== owner &&
        hierarchy.includes(called.owner) &&
        sameSignature(called, method));
    const calls = [...files]
      .filter((each) => isXmlFile(each) || project.textOf(each).includes(name.replace(/^set./, '')))
      .flatMap((each) => callsNamed(project.factsOf(each), name))
      .filter((call) => isCalled(methodOf(project, call)));
    if (isTestFile(file)) return calls;
    const outsideTests = calls.filter(({ scope }) => !isTestFile(scope.facts.file));
    // What a test constructs or sets says nothing of how the application is wired.
    return outsideTests.length > 0 || isConstructor || /^set[A-Z]/.test(name) ? outsideTests : calls;
  });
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
