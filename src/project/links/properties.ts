import { type Call, type Expression, receiverOf, type Span, type Variable } from './facts';
import { isXmlFile } from './files';
import { callsOn, type Origin, originsOf, type Path } from './origins';
import type { Project } from './project';
import { variableOf } from './types';

// How an object such as a template or a container is configured: by the setters that are called on what holds it.

export const DEFAULT_DESTINATION_SETTERS = ['setDefaultDestination', 'setDefaultDestinationName'];

export interface Property extends Origin {
  call: Call;
  /** Set if another method sets it on a shared object just before it sends or receives. It may then differ here. */
  isForOtherUse: boolean;
}

/** The objects that an expression may be. If none is found, the result has just the variable, whose setters still count. */
export function objectsOf(expression: Expression, path: Path): (Partial<Origin> & { path: Path })[] {
  const origins = originsOf(expression, path);
  if (origins.length > 0) return origins;
  const variable = expression.kind === 'name' ? variableOf(path.project, expression) : undefined;
  return [{ path: { ...path, variables: variable ? [variable] : [] } }];
}

/**
 * What the setters are given, on the variable that is nearest to the object's use and has any such call. `use` is
 * that use, since a method may set a property just before it.
 */
export function propertyOf(path: Path, setters: string[], use?: Span): Property[] {
  const { project } = path;
  for (const variable of path.variables) {
    const scopes = use && use.scope.facts !== variable.scope.facts ? [use.scope, variable.scope] : [variable.scope];
    const calls = scopes
      .flatMap((scope) => callsOn(project, variable, scope, ...setters))
      .sort((a, b) => a.from - b.from);
    const before = calls.filter(
      ({ scope, to }) => use && scope.method === use.scope.method && scope.facts === use.scope.facts && to <= use.from,
    );
    const isShared = before.length === 0 && variable.kind === 'field';
    const chosen = (isShared ? calls : (before.length > 0 ? before : calls).slice(-1)).filter(({ args }) => args[0]);
    if (chosen.length === 0) continue;
    return chosen.map((call) => ({
      expression: call.args[0]!,
      path: { ...path, variables: [], expands: isXmlFile(call.scope.facts.file) },
      call,
      isForOtherUse: isShared && usesAfter(project, call, variable),
    }));
  }
  return [];
}

function usesAfter(project: Project, { scope, to }: Call, variable: Variable): boolean {
  return scope.facts.calls.some((call) => {
    if (call.scope.method !== scope.method || !scope.method || call.from < to) return false;
    const receiver = /^(?!set).*(send|receive)/i.test(call.name) ? receiverOf(call) : undefined;
    return receiver?.kind === 'name' && variableOf(project, receiver) === variable;
  });
}
