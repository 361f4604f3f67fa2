import * as z from 'zod';
import type { Debugging } from '../../bridge/debugging';
import type { Breakpoint, Fault, HeldMessage, OpenTransaction } from '../../jms/debugging';
import { type Destination, formatDestination, isTopic, sameDestination } from '../../jms/destination';
import type { Finding } from '../../jms/findings';
import type { Flow, FlowSummary } from '../../jms/flows';
import { findDestination, type Overview } from '../../jms/overview';
import type { Stub } from '../../jms/testing';
import { listOf } from '../../jms/wording';
import { listApplications } from '../applications';
import { destination, listPaging, next, objectOf, pageOf } from './fields';
import { defineOperation, InputError } from './operation';
import { application } from './overview';

const EXPLAINED_BACKLOGS = 10;

const waiting = z.object({ name: z.string(), pending: z.number(), text: z.string() });

export const inspect = defineOperation({
  name: 'inspect',
  description: 'Show open transactions, findings, why messages wait, and what is armed in the debugger.',
  effect: 'none',
  embeddedOnly: true,
  input: z.strictObject(listPaging),
  result: z.object({
    transactions: z.array(objectOf<OpenTransaction>('an open transaction')),
    findings: z.array(objectOf<Finding>('a likely mistake: its kind and title, what happened, and what to change')),
    breakpoints: z.array(objectOf<Breakpoint>('a breakpoint')),
    held: z.array(objectOf<HeldMessage>('a message that a breakpoint holds')),
    paused: z.array(objectOf<Destination>('a paused queue')),
    faults: z.array(objectOf<Fault>('an armed fault')),
    stubs: z.array(objectOf<Stub>('a stub')),
    applications: z.array(application),
    waiting: z.array(waiting).describe('why messages wait in the fullest queues and durable subscriptions'),
    next,
  }),
  async run({ debugging, management }, input, context) {
    const [state, overview] = await Promise.all([debugging!.state(), management.overview(context)]);
    const { transactions, findings, breakpoints, held, paused, faults, stubs } = state;
    const applications = listApplications(overview) ?? [];
    const waiting = await explainWaiting(debugging!, overview);
    const lists = { transactions, findings, breakpoints, held, paused, faults, stubs, applications, waiting };
    return pageOf(lists, input, context);
  },
});

/** Why messages wait in the fullest queues and durable subscriptions. */
export function explainWaiting(
  debugging: Debugging,
  { destinations = [], durables = [] }: Overview,
): Promise<z.infer<typeof waiting>[]> {
  const backlogs = [
    ...destinations.map(({ destination, pending = 0 }) => ({
      name: formatDestination(destination),
      pending,
      source: { kind: 'queue', destination } as const,
    })),
    ...durables.map(({ clientId, name, backlog = 0 }) => ({
      name: `durable subscription ${name}${clientId && ` of ${clientId}`}`,
      pending: backlog,
      source: { kind: 'durable', clientId, name } as const,
    })),
  ];
  const fullest = backlogs
    .filter(({ pending }) => pending > 0)
    .sort((a, b) => b.pending - a.pending)
    .slice(0, EXPLAINED_BACKLOGS);
  return Promise.all(
    fullest.map(async ({ name, pending, source }) => ({
      name,
      pending,
      text: (await debugging.whyWaiting({ source })).text,
    })),
  );
}

export const whyWaiting = defineOperation({
  name: 'why-waiting',
  description: 'Say why the messages of a queue or durable subscription, or one of them, are not being consumed.',
  effect: 'none',
  embeddedOnly: true,
  input: z.strictObject({
    destination: destination.describe('a queue, or the topic of a durable subscription'),
    messageId: z.string().min(1).optional().describe('the JMSMessageID of one message, in place of the first'),
    subscription: z.string().optional().describe("the durable subscription's name, if the topic has several"),
    clientId: z.string().optional().describe('its client id, if several have that name'),
  }),
  result: z.object({
    reason: z.string(),
    title: z.string(),
    text: z.string(),
    change: z.string().nullable().describe('what would let the message go on'),
    details: z.array(z.string()),
    messageId: z.string().nullable(),
  }),
  async run({ debugging, management, name }, { destination, messageId, subscription, clientId }, context) {
    const { destinations, durables = [] } = await management.overview(context);
    const shown = formatDestination(destination);
    if (!isTopic(destination)) {
      if ((subscription ?? clientId) !== undefined) {
        throw new InputError('destination', `${shown} has no subscriptions. Write a topic as topic://name.`);
      }
      if (!findDestination(destinations, destination)) throw new Error(`${shown} does not exist on ${name}.`);
      return debugging!.whyWaiting({ source: { kind: 'queue', destination }, messageId });
    }
    const ofTopic = durables.filter(({ topic }) => sameDestination(topic, destination));
    if (ofTopic.length === 0) throw new InputError('destination', `${shown} has no durable subscription.`);
    const [durable, another] = ofTopic.filter(
      (each) => each.name === (subscription ?? each.name) && each.clientId === (clientId ?? each.clientId),
    );
    if (!durable || another) {
      const names = listOf(ofTopic.slice(0, 20).map((each) => each.name + (each.clientId && ` of ${each.clientId}`)));
      const argument = another && subscription !== undefined ? 'clientId' : 'subscription';
      throw new InputError(argument, `Name one of the durable subscriptions of ${shown}: ${names}.`);
    }
    const source = { kind: 'durable', clientId: durable.clientId, name: durable.name } as const;
    return debugging!.whyWaiting({ source, messageId });
  },
});

export const flow = defineOperation({
  name: 'flow',
  description: 'Show the chain of messages that one order led to.',
  effect: 'none',
  embeddedOnly: true,
  input: z.strictObject({
    text: z.string().describe('a message id, correlation id, trace id, property value or body text'),
    pick: z.string().optional().describe('the id of the flow to show, if the text is in several'),
  }),
  result: z.object({
    text: z.string(),
    flows: z.array(objectOf<FlowSummary>('a flow that the text leads to')),
    more: z.boolean().describe('true if more flows match than are listed'),
    flow: objectOf<Flow>('the only flow or the picked one, with its chain of hops').nullable(),
    notes: z.array(z.string()),
  }),
  async run({ debugging }, { text, pick }) {
    const answer = await debugging!.flow({ text, pick });
    if (pick !== undefined && answer.flows.length > 0 && answer.flow?.id !== pick) {
      throw new InputError(
        'pick',
        `None of the flows of "${answer.text}" has the id ${pick}. Leave it out to list them.`,
      );
    }
    return answer;
  },
});
