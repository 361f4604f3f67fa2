import { type Call, chainBefore, receiverOf, unknownAt } from './facts';
import { originsOf, startPath } from './origins';
import type { Project } from './project';
import type { CallRecogniser, Site } from './site';
import { apiTypeOfClass, apiTypeOfValue, classOf, isDestinationType, typeOf } from './types';
import { valuesOf } from './values';
import { defaultDestinationOf, domainOf } from './spring-objects';

// Spring's JmsTemplate, JmsMessagingTemplate and JmsClient.

/** By method of `JmsTemplate`, its role and how many arguments it has without a destination. */
const TEMPLATE_METHODS: Record<string, [Site['role'], number]> = {
  send: ['sends', 1],
  convertAndSend: ['sends', 1],
  sendAndReceive: ['sends', 1],
  convertSendAndReceive: ['sends', 2],
  receive: ['listens', 0],
  receiveAndConvert: ['listens', 0],
  receiveSelected: ['listens', 1],
  receiveSelectedAndConvert: ['listens', 1],
};

export const TEMPLATE_CALLS: CallRecogniser[] = [
  {
    names: new RegExp(Object.keys(TEMPLATE_METHODS).join('|')),
    sitesOf: (project, call) => clientSites(project, call) ?? templateSites(project, call),
  },
  { names: /for(Queue|Topic|Destination)/, sitesOf: responseSites },
];

/** A listener that returns `JmsResponse.forQueue(reply, "replies")` has its container send the reply. */
function responseSites(project: Project, call: Call): Site[] {
  const [, written] = call.args;
  if (!written || call.target?.kind !== 'name' || call.target.name !== 'JmsResponse') return [];
  const domain = call.name === 'forQueue' ? 'queue' : call.name === 'forTopic' ? 'topic' : 'unknown';
  return [
    {
      role: 'sends',
      at: call.nameAt,
      scope: call.scope,
      written,
      values: valuesOf(written, startPath(project)),
      domain,
    },
  ];
}

function templateSites(project: Project, call: Call): Site[] {
  const { name, args, scope } = call;
  const receiver = receiverOf(call);
  const type = receiver ? apiTypeOfValue(project, receiver) : apiTypeOfClass(project, scope.owner);
  if (type !== 'template' && type !== 'messagingTemplate') return [];
  const [role, without] = TEMPLATE_METHODS[name]!;
  const template = receiver ?? unknownAt(call);
  const hasDestination = namesDestination(project, call, without);
  const selector = name.includes('Selected') ? args[hasDestination ? 1 : 0] : undefined;
  return [
    {
      role,
      at: call.nameAt,
      scope,
      written: hasDestination ? args[0]! : (call.target ?? call),
      values: hasDestination ? valuesOf(args[0]!, startPath(project)) : defaultDestinationOf(project, template, call),
      domain: domainOf(project, template, call),
      selector: selector && valuesOf(selector, startPath(project)),
    },
  ];
}

/** The overloads differ in whether the first argument is the destination, and some have as many arguments as others. */
function namesDestination(project: Project, { name, args }: Call, without: number): boolean {
  const [first, second] = args;
  if (!first || args.length <= without || (first.kind === 'class' && args.length === 1)) return false;
  if (isDestinationType(apiTypeOfValue(project, first))) return true;
  if (!name.startsWith('convert') || args.length > without + 1) return true;
  // What is left is (destination, payload) or (payload, postProcessor).
  const last = name === 'convertAndSend' ? second! : args[2]!;
  const isFunction = last.kind === 'lambda' || last.scope.facts.text.slice(last.from, last.to).match(/^[\w.]+::\w+$/);
  const owner = classOf(project, last);
  const typeNames = [typeOf(project, last)?.name, ...(owner?.supertypes.map((type) => type.name) ?? [])];
  return !isFunction && !typeNames.some((type) => type?.endsWith('PostProcessor'));
}

/** `client.destination("orders").withPriority(9).send(order)`. Undefined if the call is not such a one. */
function clientSites(project: Project, call: Call): Site[] | undefined {
  const start = chainBefore(call).at(-1)!.target;
  const held =
    start?.kind === 'name' && /OperationSpec$|^$/.test(typeOf(project, start)?.name ?? '')
      ? originsOf(start, startPath(project))[0]?.expression
      : undefined;
  const chain = [...chainBefore(call), ...(held?.kind === 'call' ? chainBefore(held) : [])];
  const chosen = chain.find(({ name }) => name === 'destination');
  const [written] = chosen?.args ?? [];
  const client = chosen?.target;
  if (!written || !client) return undefined;
  const first = chain.at(-1)!.target;
  if (apiTypeOfValue(project, client) !== 'client' && !(first?.kind === 'name' && first.name === 'JmsClient'))
    return undefined;
  const selector = call.name.startsWith('receive') ? call.args.find(({ kind }) => kind !== 'class') : undefined;
  return [
    {
      role: call.name.startsWith('send') ? 'sends' : 'listens',
      at: call.nameAt,
      scope: call.scope,
      written: written.scope.facts === call.scope.facts ? written : call,
      values: valuesOf(written, startPath(project)),
      domain: domainOf(project, client, call),
      selector: selector && valuesOf(selector, startPath(project)),
    },
  ];
}
