import { methodsOf } from './classes';
import type { Expression } from './facts';
import { constantText, originsOf, type Path } from './origins';
import { propertyOf } from './properties';
import type { Site } from './site';
import { beanAt } from './spring-expressions';
import { classOf } from './types';

/** The code that gets the messages when this expression is set as a `MessageListener`. */
export function listenerOf(given: Expression, path: Path, methodName = 'onMessage'): Site['listener'] {
  const { project } = path;
  if (given.kind === 'lambda') return { scope: given.scope, from: given.bodyAt };
  const expression = given.kind === 'bean' ? beanAt(given, given.name, path) : given;
  const [, referred] = /^this::(\w+)$/.exec(given.scope.facts.text.slice(given.from, given.to)) ?? [];
  if (referred) return methodsOf(project, given.scope.owner, referred)[0];
  const [origin] = originsOf(expression, path);
  const made = origin?.expression;
  if (made?.kind === 'lambda') return listenerOf(made, path);
  if (origin && made?.kind === 'call' && made.name.endsWith('MessageListenerAdapter') && methodName === 'onMessage') {
    const delegate = made.args[0] ?? propertyOf(origin.path, ['setDelegate'])[0]?.expression;
    const name = constantText(propertyOf(origin.path, ['setDefaultListenerMethod'])[0]?.expression, path);
    return delegate && listenerOf(delegate, origin.path, name ?? 'handleMessage');
  }
  const owner = (made && classOf(project, made)) ?? classOf(project, expression);
  const methods = owner ? [methodName, 'onMessage'].flatMap((name) => methodsOf(project, owner, name)) : [];
  return methods.find(({ bodyAt }) => bodyAt !== undefined);
}
