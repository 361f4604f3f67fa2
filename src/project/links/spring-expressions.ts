import { capitalized } from '../../jms/wording';
import { componentNameOf } from './beans';
import { qualifiedName } from './classes';
import { type ClassFacts, type Expression, type Span, spanOf, stringAt, unknownAt } from './facts';
import { UNKNOWN } from './module-settings';
import { beansNamed, type Path } from './origins';

// Spring's expression language, as far as names are written in it: strings, settings, and the properties of a bean or
// a class, joined by `+`.

/** The parts of a text with `#{…}`. */
export function springExpressions(at: Span, text: string, path: Path): Expression[] {
  return text.split(/#\{((?:[^{}]|\{[^{}]*\})*)\}/).flatMap((piece, index) => {
    if (index % 2 === 0) return [stringAt(at, piece.replaceAll('#{', UNKNOWN))];
    return (piece.match(/(?:'[^']*'|[^+'])+/g) ?? ['']).map((term) => termAt(at, term.trim(), path));
  });
}

function termAt(at: Span, term: string, path: Path): Expression {
  const span = spanOf(at);
  const quoted = /^'([^']*)'$/.exec(term)?.[1];
  if (quoted !== undefined) return stringAt(at, quoted);
  const key = /^@?environment(?:\[|\.get(?:Required)?Property\()'([^']+)'[\])]$/.exec(term)?.[1];
  if (key) return { kind: 'setting', key, ...span };
  const [, type, bean, members = ''] = /^(?:T\(([\w.$]+)\)|@?(\w+))((?:\.\w+(?:\(\))?)*)$/.exec(term) ?? [];
  const start = type ? classNameAt(at, type) : bean ? beanAt(at, bean, path) : unknownAt(at);
  return members
    .split('.')
    .slice(1)
    .reduce<Expression>((target, member) => {
      const name = member.replace('()', '');
      return name === member
        ? { kind: 'name', name, target, ...span }
        : { kind: 'call', name, target, args: [], nameAt: at.from, ...span };
    }, start);
}

const classNameAt = (at: Span, name: string): Expression => ({ kind: 'name', name, ...spanOf(at) });

/** A bean that is declared, or a component that has that name. */
export function beanAt(at: Span, name: string, path: Path): Expression {
  const { project } = path;
  const { file } = at.scope.facts;
  const [bean] = beansNamed(name, at.scope, path);
  const value: Expression = { kind: 'bean', name, ...spanOf(at) };
  if (bean) return bean.type ? { kind: 'cast', type: bean.type, value, ...spanOf(at), scope: bean.type.scope } : value;
  const byClassName = project.filesDeclaring(capitalized(name));
  const files = byClassName.length > 0 ? byClassName : project.filesMentioning(`("${name}")`);
  const hasName = (owner: ClassFacts): boolean => owner.name === capitalized(name) || componentNameOf(owner) === name;
  const components = files.flatMap((each) => project.factsOf(each).classes.filter(hasName));
  const [component] = project.nearest(components, ({ scope }) => scope.facts.file, file);
  return component ? classNameAt(at, qualifiedName(component, '.')) : value;
}
