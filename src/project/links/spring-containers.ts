import { type Call, chainBefore, type Expression, receiverOf, spanOf, unknownAt } from './facts';
import { isXmlFile } from './files';
import { listenerOf } from './listeners';
import { beansNamed, startPath } from './origins';
import type { Project } from './project';
import { objectsOf, propertyOf } from './properties';
import type { CallRecogniser, Site } from './site';
import { apiTypeOfClass, apiTypeOfValue, typeOf, variableOf } from './types';
import { callsNamed } from './unparsed-methods';
import { type Value, valuesOf } from './values';
import { BOOT_DOMAIN, domainOf } from './spring-objects';

// Spring's listener containers and programmatic endpoints, and Spring Integration's adapters.

export const CONTAINER_CALLS: CallRecogniser[] = [
  {
    names: /set((Request|Reply)?Destination(Name)?|DefaultResponse(Destination|QueueName|TopicName))/,
    sitesOf: containerSites,
  },
  { names: /((request|reply)D|d)estination(Name|Expression)?|container/, sitesOf: integrationSites },
];

/** A listener container, a programmatic endpoint, or the adapter that sends a listener's result. */
function containerSites(project: Project, call: Call): Site[] {
  const {
    name,
    scope,
    args: [written],
  } = call;
  const receiver = receiverOf(call);
  const type = receiver ? apiTypeOfValue(project, receiver) : apiTypeOfClass(project, scope.owner);
  if (written && receiver && type === 'handler') {
    const listens = name.includes('Reply') || typeOf(project, receiver)!.name.endsWith('Source');
    const values = valuesOf(written, startPath(project));
    return [{ role: listens ? 'listens' : 'sends', at: call.nameAt, scope, written, values, domain: 'unknown' }];
  }
  if (!written || type !== (name.includes('Response') ? 'adapter' : type === 'endpoint' ? type : 'container'))
    return [];
  const start = { ...startPath(project), expands: isXmlFile(scope.facts.file) };
  const site = { at: call.nameAt, scope, written, values: valuesOf(written, start) };
  if (type === 'adapter') return [{ ...site, role: 'sends', domain: name.includes('Topic') ? 'topic' : 'queue' }];
  const object = receiver ?? unknownAt(call);
  const { path } = objectsOf(object, start)[0]!;
  const valuesFor = (...setters: string[]): Value[] | undefined => {
    const [set] = propertyOf(path, setters);
    return set && valuesOf(set.expression, set.path);
  };
  const registered = ['registerEndpoint', 'registerListenerContainer', 'createListenerContainer']
    .flatMap((method) => callsNamed(scope.facts, method))
    .find(({ args: [endpoint] }) => endpoint?.kind === 'name' && variableOf(project, endpoint) === path.variables[0]);
  const byDefault: Expression | undefined =
    beansNamed('jmsListenerContainerFactory', scope, path).length > 0
      ? { kind: 'bean', name: 'jmsListenerContainerFactory', ...spanOf(call) }
      : undefined;
  const ofRegistrar = callsNamed(scope.facts, 'setContainerFactory')[0]?.args[0];
  const factory =
    type === 'container'
      ? object
      : registered?.name === 'createListenerContainer'
        ? registered.target
        : (registered?.args[1] ?? ofRegistrar ?? byDefault);
  const [listener] = propertyOf(path, ['setMessageListener', 'setupMessageListener']);
  return [
    {
      ...site,
      role: 'listens',
      domain: factory ? domainOf(project, factory) : { isTopic: [BOOT_DOMAIN] },
      selector: valuesFor('setSelector', 'setMessageSelector'),
      subscription: valuesFor('setSubscription', 'setSubscriptionName', 'setDurableSubscriptionName'),
      listener: listener && listenerOf(listener.expression, listener.path),
      factory,
    },
  ];
}

/** Spring Integration's `Jms.outboundAdapter(factory).destination("orders")` and its like. */
function integrationSites(project: Project, call: Call): Site[] {
  const chain = chainBefore(call);
  const {
    name: adapter,
    target,
    args: [source],
  } = chain.at(-1)!;
  const written = call.args[call.name === 'container' ? 1 : 0];
  if (!written || target?.kind !== 'name' || target.name !== 'Jms') return [];
  const isOutbound = adapter.startsWith('outbound');
  const values = valuesOf(call.name.endsWith('Expression') ? unknownAt(written) : written, startPath(project));
  const statement = call.scope.facts.calls.filter(({ from }) => from === call.from);
  const end = Math.max(...statement.map(({ to }) => to));
  const saysTopic = /[pP]ubSubDomain\(\s*true/.test(call.scope.facts.text.slice(call.from, end));
  const isTemplate = source && apiTypeOfValue(project, source) === 'template';
  const domain =
    saysTopic || adapter.startsWith('publishSubscribe') ? 'topic' : isTemplate ? domainOf(project, source) : 'queue';
  const roles: Site['role'][] = /^(\w+C|c)hannel$/.test(adapter)
    ? ['sends', 'listens']
    : [isOutbound === call.name.startsWith('reply') ? 'listens' : 'sends'];
  return roles.map((role) => ({ role, at: call.nameAt, scope: call.scope, written, values, domain }));
}
