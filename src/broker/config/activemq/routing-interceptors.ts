import {
  ADVISORY_PREFIX,
  type Destination,
  isAdvisory,
  isTemporary,
  isWildcard,
  membersOf,
} from '../../../jms/destination';
import type { Forward } from '../../../jms/routing-policy';
import { compileSelector, type Selector, SelectorError } from '../../../jms/selector';
import type { VirtualDestination } from '../classic-policies';
import type { ConfigElement } from '../element';
import { sourceOf } from '../source';
import { readDestination } from './destinations';

const ONE_WRITE = 'All copies of a message are stored in one write.';

/** The virtual destinations of each interceptor. Undefined if ActiveMQ's default virtual topic applies. */
export function readInterceptors(broker: ConfigElement): VirtualDestination[][] | undefined {
  const useVirtualTopics = broker.boolean('useVirtualTopics') ?? true;
  const interceptors = broker.child('destinationInterceptors');
  if (!interceptors) return useVirtualTopics ? undefined : [];
  broker.noEffect('As in ActiveMQ, <destinationInterceptors> replaces the default virtual topic.', 'useVirtualTopics');
  if (useVirtualTopics && !interceptors.descendants().some(({ name }) => name === 'virtualTopic')) {
    interceptors.applied('It has no <virtualTopic>, so as in ActiveMQ, VirtualTopic.> is no longer a virtual topic.');
  }
  return interceptors
    .children('virtualDestinationInterceptor')
    .map((interceptor) =>
      interceptor
        .list(['virtualDestinations'], 'virtualTopic', 'compositeQueue', 'compositeTopic')
        .flatMap((element) => (element.name === 'virtualTopic' ? readVirtualTopic(element) : readComposite(element))),
    );
}

function readVirtualTopic(element: ConfigElement): VirtualDestination[] {
  element.noEffect(ONE_WRITE, 'concurrentSend', 'transactedSend');
  element.noEffect('The embedded broker is in no network of brokers.', 'local');
  element.noEffect('A queue has no limit of its own to reach.', 'dropOnResourceLimit');
  const rule = {
    prefix: element.string('prefix') ?? 'Consumer.*.',
    postfix: element.string('postfix') ?? '',
    selectorAware: element.boolean('selectorAware') ?? false,
    setOriginalDestination: element.boolean('setOriginalDestination') ?? true,
    source: sourceOf(element),
  };
  const names = membersOf({ kind: 'topic', name: element.string('name')?.trim() ?? '>' });
  return names.map(({ name }) => ({ type: 'virtual-topic', rule: { ...rule, name } }));
}

function readComposite(element: ConfigElement): VirtualDestination[] {
  const name: Destination = {
    kind: element.name === 'compositeQueue' ? 'queue' : 'topic',
    name: element.required('name').trim(),
  };
  if (isAdvisory(name)) {
    element.missing(`The embedded broker does not forward the topics under ${ADVISORY_PREFIX.slice(0, -1)}.`);
    return [];
  }
  element.noEffect(ONE_WRITE, 'concurrentSend');
  element.noEffect('ActiveMQ ignores it too.', 'copyMessage');
  const source = sourceOf(element);
  const targets = element.list(['forwardTo'], 'queue', 'topic', 'filteredDestination');
  const forwards = targets.flatMap((target) => readForwards(target, source));
  const forwardOnly = element.boolean('forwardOnly') ?? true;
  const keepsUnmatched = element.boolean('sendWhenNotMatched') ?? false;
  // If a target is not supported, the composite keeps what it forwards nowhere, so that no message is lost.
  const isIncomplete =
    forwards.includes(undefined) || (element.child('forwardTo')?.elements.length ?? 0) > targets.length;
  const keeps = keepsUnmatched || (forwardOnly && isIncomplete) ? 'unmatched' : forwardOnly ? 'never' : 'always';
  const forwarding = { forwards: forwards.filter((each) => each !== undefined), keeps, source } as const;
  return membersOf(name).map((member) => ({ type: 'composite', name: member, forwarding }));
}

/** An undefined item stands for a target that the embedded broker cannot forward to. */
function readForwards(element: ConfigElement, compositeSource: string): (Forward | undefined)[] {
  const isFiltered = element.name === 'filteredDestination';
  const members = membersOf(isFiltered ? readFilteredTarget(element) : readDestination(element));
  if (members.some((each) => isWildcard(each) || isTemporary(each) || isAdvisory(each))) {
    element.missing(
      'The embedded broker does not forward to a wildcard, a temporary destination or an advisory topic.',
    );
    return [undefined];
  }
  if (!isFiltered) return members.map((to) => ({ to, selector: undefined, source: compositeSource }));
  if (!element.has('selector')) {
    element.noEffect('As in ActiveMQ, a <filteredDestination> without a selector matches nothing.');
    return [];
  }
  let selector: Selector | undefined;
  try {
    selector = compileSelector(element.required('selector'));
  } catch (error) {
    if (!(error instanceof SelectorError)) throw error;
    if (!/^\s*XPATH\b/i.test(element.required('selector'))) throw element.error(error.message, 'selector');
    element.missing('The embedded broker has no XPath selectors, so it forwards nothing by this one.');
    return [undefined];
  }
  return members.map((to) => ({ to, selector, source: sourceOf(element) }));
}

function readFilteredTarget(element: ConfigElement): Destination {
  const nested = element.list(['destination'], 'queue', 'topic').at(-1);
  if (nested) return readDestination(nested);
  const kind = element.has('topic') ? 'topic' : 'queue';
  if (!element.has(kind)) throw element.error('<filteredDestination> needs queue or topic.');
  const name = element.required(kind).trim();
  const [, prefixed, rest] = /^(queue|topic):\/\/(.+)$/.exec(name) ?? [];
  return rest ? { kind: prefixed as 'queue' | 'topic', name: rest } : { kind, name };
}
