import { type ClassFacts, CONSTRUCTOR, type Method, type Scope, simpleName, type Variable } from './facts';
import type { Project } from './project';
import { methodsNamed, parseMethodsMentioning } from './unparsed-methods';

// Finds the project's classes and their members by name, as a compiler would.

/** With `$` before a nested class, or with `separator`. An anonymous class has the name of the class around it. */
export function qualifiedName(owner: ClassFacts, separator = '$'): string {
  if (!owner.outer) return owner.scope.facts.packageName;
  const before = qualifiedName(owner.outer, separator);
  if (!owner.name) return before;
  return before ? before + (owner.outer.outer ? separator : '.') + owner.name : owner.name;
}

/** The project's class that `name`, simple or qualified, means in this scope. */
export function classNamed(project: Project, name: string, scope: Scope): ClassFacts | undefined {
  const { facts } = scope;
  const dotted = name.replaceAll('$', '.');
  const [first = '', ...rest] = dotted.split('.');
  const imported = facts.imports.get(first);
  if (imported) return classAt(project, [imported, ...rest].join('.'), facts.file);
  const prefixes = [];
  for (let owner: ClassFacts | undefined = scope.owner; owner; owner = owner.outer)
    prefixes.push(qualifiedName(owner, '.'));
  for (const prefix of [...prefixes, ...facts.wildcardImports, '']) {
    const found = classAt(project, prefix ? `${prefix}.${dotted}` : dotted, facts.file);
    if (found) return found;
  }
  return undefined;
}

/** The class with this qualified name. Several modules may each have one, and the nearest to `from` is meant. */
function classAt(project: Project, name: string, from: string): ClassFacts | undefined {
  const simple = simpleName(name);
  if (!project.isDeclared(simple)) return undefined;
  // The class may be nested, so its package is any start of the name.
  for (let end = name.length; end > 0;) {
    end = name.lastIndexOf('.', end - 1);
    const [file, ...others] = project.nearestDeclaring(simple, name.slice(0, Math.max(end, 0)), from);
    if (file === undefined || others.length > 0) continue;
    const found = project
      .factsOf(file)
      .classes.find((each) => each.name === simple && qualifiedName(each, '.') === name);
    if (found) return found;
  }
  return undefined;
}

/** The class and those of its supertypes that the project has, nearest first. */
export function hierarchyOf(project: Project, owner: ClassFacts): ClassFacts[] {
  const found = new Set([owner]);
  for (const each of found) {
    for (const { name } of each.supertypes) {
      const supertype = classNamed(project, name, each.scope.parent ?? each.scope);
      if (supertype) found.add(supertype);
    }
  }
  return [...found];
}

export function fieldOf(project: Project, owner: ClassFacts, name: string): Variable | undefined {
  const own = (each: ClassFacts): Variable | undefined => each.scope.variables.find((field) => field.name === name);
  return own(owner) ?? hierarchyOf(project, owner).map(own).find(Boolean);
}

/** An overriding method comes before the one that it overrides. */
export function methodsOf(project: Project, owner: ClassFacts, name: string): Method[] {
  const classes = name === CONSTRUCTOR ? [owner] : hierarchyOf(project, owner);
  return classes.flatMap((each) => methodsNamed(each, name));
}

/** The classes that may have the member that a bare name means: those around the scope, then those it imports from. */
export function* ownersInReach(project: Project, name: string, scope: Scope): Generator<ClassFacts> {
  for (let owner: ClassFacts | undefined = scope.owner; owner; owner = owner.outer) yield owner;
  const { imports, wildcardImports, packageName, file } = scope.facts;
  const imported = imports.get(name);
  const paths = imported ? [imported.slice(0, imported.lastIndexOf('.'))] : [packageName, ...wildcardImports];
  for (const path of paths) {
    const owner = /[A-Z]/.test(path) && classAt(project, path.replace(/\.Companion$/, ''), file);
    if (owner) yield owner;
    for (const each of project.nearestDeclaring(simpleName(imported ?? name), path, file))
      if (each.endsWith('.kt')) yield project.factsOf(each).top;
  }
}

/** The classes that extend or implement this one directly. */
export function subclassesOf(project: Project, owner: ClassFacts): ClassFacts[] {
  if (!owner.name) return [];
  return project
    .filesNaming(owner.name)
    .filter((file) => seemsToExtend(project.textOf(file), owner.name))
    .flatMap((file) => {
      const facts = project.factsOf(file);
      // An anonymous subclass is inside a method.
      parseMethodsMentioning(facts, owner.name);
      return facts.classes;
    })
    .filter(({ supertypes, scope }) =>
      supertypes.some(({ name }) => simpleName(name) === owner.name && classNamed(project, name, scope) === owner),
    );
}

const AFTER_EXTENDS = /(?<=(?:extends|implements|new|[:,])\s{0,99}[\w.]{0,199})/y;

/** Looks at the text, so that a file that only uses the class need not be parsed. */
function seemsToExtend(text: string, className: string): boolean {
  for (let at = text.indexOf(className); at >= 0; at = text.indexOf(className, at + 1)) {
    AFTER_EXTENDS.lastIndex = at;
    if (AFTER_EXTENDS.test(text)) return true;
  }
  return false;
}
