import { methodsOf } from './classes';
import {
  annotationNamed,
  annotationsIn,
  argumentOf,
  type Call,
  type ClassFacts,
  type Expression,
  receiverOf,
  simpleName,
  unknownAt,
} from './facts';
import { listenerOf } from './listeners';
import { constantText, originsOf, startPath } from './origins';
import type { PlaceKind } from './place';
import type { Project } from './project';
import type { CallRecogniser, Site } from './site';
import { apiTypeOfValue, classOf, isDestinationType, mayBeJms, typeOf, variableOf } from './types';
import { callsNamed } from './unparsed-methods';
import { type Value, valuesOf } from './values';

// The JMS API itself, in versions 1.1 and 2, and message-driven beans.

const CREATES_CONSUMER = /create(Receiver|Subscriber|DurableSubscriber|(Shared)?(Durable)?Consumer)\b/;

export const PLAIN_CALLS: CallRecogniser[] = [
  { names: CREATES_CONSUMER, sitesOf: consumerSites },
  { names: /send|publish|request/, sitesOf: producerSites },
];

function kindByType(project: Project, destination: Expression): PlaceKind {
  const type = apiTypeOfValue(project, destination);
  return type === 'queue' || type === 'topic' ? type : 'unknown';
}

function consumerSites(project: Project, call: Call): Site[] {
  const { name, scope, args } = call;
  const [written] = args;
  if (!written || !mayBeJms(project, call) || typeOf(project, written)?.name === 'String') return [];
  const hasSubscription = /Durable|Shared/.test(name);
  const valuesAt = (index: number): Value[] | undefined => args[index] && valuesOf(args[index], startPath(project));
  const isOwn = (each: Call): boolean => {
    const consumer = receiverOf(each);
    const made = consumer?.kind === 'name' ? variableOf(project, consumer)?.initializer : undefined;
    // Following every other method's consumer to its origin would be slow in a long file.
    if (made?.kind === 'call' && CREATES_CONSUMER.test(made.name)) return made === call;
    return (
      consumer !== undefined && originsOf(consumer, startPath(project)).some(({ expression }) => expression === call)
    );
  };
  const [listener] = callsNamed(scope.facts, 'setMessageListener').find(isOwn)?.args ?? [];
  return [
    {
      role: 'listens',
      at: call.nameAt,
      scope,
      written,
      values: valuesAt(0)!,
      domain: name === 'createConsumer' ? kindByType(project, written) : name === 'createReceiver' ? 'queue' : 'topic',
      subscription: hasSubscription ? valuesAt(1) : undefined,
      selector: valuesAt(hasSubscription ? 2 : 1),
      listener: listener && listenerOf(listener, startPath(project)),
    },
  ];
}

function producerSites(project: Project, call: Call): Site[] {
  const { name, args, scope } = call;
  const producer = receiverOf(call);
  if (!producer || !args[0]) return [];
  const type = apiTypeOfValue(project, producer);
  if (type !== (name === 'request' ? 'requestor' : 'producer')) return [];
  const site = { role: 'sends', at: call.nameAt, scope } as const;
  if (namesDestination(project, call)) {
    const domain = name === 'publish' ? 'topic' : kindByType(project, args[0]);
    return [{ ...site, written: args[0], values: valuesOf(args[0], startPath(project)), domain }];
  }
  const created = originsOf(producer, startPath(project))[0]?.expression;
  const given = created?.kind === 'call' ? created.args.at(-1) : undefined;
  const domain = name === 'publish' ? 'topic' : given ? kindByType(project, given) : 'unknown';
  return [{ ...site, written: call.target ?? call, values: valuesOf(producer, startPath(project)), domain }];
}

/** A message has one argument, or four with its delivery options. One more is the destination or a `CompletionListener`. */
function namesDestination(project: Project, { args }: Call): boolean {
  if (args.length === 1 || args.length === 4) return false;
  if (args.length === 3 || args.length === 6 || isDestinationType(apiTypeOfValue(project, args[0]!))) return true;
  const last = args.at(-1)!;
  const names = [typeOf(project, last)?.name, ...(classOf(project, last)?.supertypes.map(({ name }) => name) ?? [])];
  return (
    !names.some((name) => name?.endsWith('CompletionListener')) && !typeOf(project, args[0]!)?.name.endsWith('Message')
  );
}

export function messageDrivenSites(project: Project, owner: ClassFacts): Site[] {
  const annotation = annotationNamed(owner, 'MessageDriven');
  if (!annotation) return [];
  const path = { ...startPath(project), expands: true };
  const properties = new Map(
    annotationsIn(annotation.args.get('activationConfig')).map((each) => [
      constantText(argumentOf(each, 'propertyName'), path)?.toLowerCase(),
      argumentOf(each, 'propertyValue'),
    ]),
  );
  const lookup = properties.get('destinationlookup') ?? properties.get('destinationjndiname');
  const plain = properties.get('destination') ?? properties.get('destinationname');
  const written = lookup ?? plain ?? argumentOf(annotation, 'mappedName');
  const [listener] = methodsOf(project, owner, 'onMessage');
  // Other resource adapters, such as those for mail and Kafka, have message-driven beans too.
  const saysJms = /(javax|jakarta)\.jms\b/.test((listener?.owner ?? owner).scope.facts.text);
  const interfaces = owner.supertypes.map(({ name }) => simpleName(name)).filter((name) => name.endsWith('Listener'));
  const hasOtherInterface = !listener && interfaces.length > 0 && !interfaces.includes('MessageListener');
  if (hasOtherInterface || (!saysJms && !written)) return [];
  const type = constantText(properties.get('destinationtype'), path) ?? '';
  const valuesFor = (name: string): Value[] | undefined =>
    properties.get(name) && valuesOf(properties.get(name)!, path);
  // A `destination` is a physical name to some containers and a JNDI name to others.
  const values = valuesOf(written ?? unknownAt(annotation), path).map((value) => ({
    ...value,
    isJndi:
      written !== plain ||
      /[/:]/.test(value.text.replace(/\$\{[^}]*\}/g, '')) ||
      constantText(properties.get('usejndi'), path) === 'true',
  }));
  return [
    {
      role: 'listens',
      at: annotation.from,
      scope: annotation.scope,
      owner,
      method: listener,
      written: written ?? annotation,
      values,
      domain: /Topic$/i.test(type) ? 'topic' : /Queue$/i.test(type) ? 'queue' : 'unknown',
      selector: valuesFor('messageselector'),
      subscription: valuesFor('subscriptionname'),
      listener,
    },
  ];
}
