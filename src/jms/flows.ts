import type { MessageSource } from './browsing';
import { type Destination, isTemporary, isTopic } from './destination';
import type { ExceptionChain, ListenerMethod } from './listeners';
import { counted, formatNumber } from './wording';

// A flow is a chain of messages, each of which led to the next. All of this is safe to pass as JSON. Times are epoch
// milliseconds. Every text is plain, and may quote what a client chose.

export const LONGEST_FLOW_TEXT = 1000;

export interface FlowRequest {
  /** A message id, correlation id, trace id, property value or body text. */
  text: string;
  /** The `id` of the flow to show, if the text leads to several. */
  pick?: string;
  /** Where the message with the id `text` lies, so that it is found even if it is older than the history. */
  stored?: MessagePlace;
}

/** What `Browsing.load` takes. */
export interface MessagePlace {
  source: MessageSource;
  key: string;
}

export interface FlowAnswer {
  text: string;
  /** The flows that the text leads to, newest first. */
  flows: FlowSummary[];
  /** True if more flows match than `flows` lists. */
  more: boolean;
  /** The flow that was picked, or the only one. */
  flow: Flow | null;
  /** Whole sentences on what the search could not cover. */
  notes: string[];
}

export interface FlowSummary {
  /** The JMSMessageID of its first hop. */
  id: string;
  startedAt: number;
  destination: Destination;
  sender: string | null;
  preview: string;
  hops: number;
  /** How it stands, in a few words. */
  outcome: string;
  tone: HopTone;
}

export interface Flow extends FlowSummary {
  /** A tree, listed depth first: each hop comes after the one that it is linked to. */
  chain: Hop[];
  /** Whole sentences on what was left out or left unlinked. */
  notes: string[];
}

/** One message in one queue or subscription, or its publication to a topic. */
export interface Hop {
  /** Unique in a run of the broker. */
  id: number;
  /** Null for the first hop. */
  link: HopLink | null;
  messageId: string;
  correlationId: string | null;
  traceId: string | null;
  destination: Destination;
  /** Set for a subscriber's copy of a publication: the durable subscription's name, or `subscriber`. */
  subscription: string | null;
  /** The start of the body. */
  preview: string;
  /** The application that sent it. Null if the broker made it, or if it is older than the history. */
  sender: string | null;
  sentAt: number;
  /** The application that it was last dispatched to. */
  consumer: string | null;
  /** Set if the Spring add-on has reported them: that consumer's listener, and the last exception for this hop. */
  listener?: ListenerMethod | undefined;
  exception?: ExceptionChain | undefined;
  /** From its arrival to its first dispatch, or until now. Null if it never lay in a queue or subscription. */
  waitedMs: number | null;
  /** From its first dispatch to its end, or until now. It includes retries and time in a prefetch buffer. */
  heldMs: number | null;
  /** Deliveries after the first. */
  retries: number;
  state: HopState;
  tone: HopTone;
  /** Why it waits or has failed, in a few words. */
  why: string | null;
  /** Whole sentences: why it stopped here, or what else there is to know. */
  remarks: string[];
  /** Null if the broker no longer has the message. */
  place: MessagePlace | null;
}

export interface HopLink {
  /** The `id` of the hop that led to this one. */
  from: number;
  kind: LinkKind;
  /** False if the link is inferred: the evidence fits, but would also fit another explanation. */
  certain: boolean;
  /** A whole sentence. */
  reason: string;
}

export type LinkKind =
  | 'transaction'
  | 'reply'
  | 'correlation'
  | 'trace'
  | 'property'
  | 'text'
  | 'copy'
  | 'dead letter'
  | 'schedule'
  | 'move'
  | 'same id';

/** `failed` means that the message did not get where it was meant to go, or got there twice. */
export type HopTone = 'done' | 'active' | 'stopped' | 'failed';

export const HOP_TONES = {
  uncommitted: 'active',
  scheduled: 'active',
  held: 'active',
  waiting: 'stopped',
  consumed: 'done',
  /** Passed on to subscriptions, to a virtual topic's queues or to the members of a composite. */
  copied: 'done',
  'fell due': 'done',
  /** Rejected by its consumer, and given to the scheduler for a redelivery by the broker. */
  rescheduled: 'done',
  moved: 'done',
  'rolled back': 'failed',
  'dead-lettered': 'failed',
  expired: 'failed',
  dropped: 'failed',
  refused: 'failed',
  /** Acknowledged, though its listener threw. */
  lost: 'failed',
} as const satisfies Record<string, HopTone>;

export type HopState = keyof typeof HOP_TONES;

/** `12 ms`, `1.5 s`, `3 min`, `2 h`. */
export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${formatNumber(Math.round(ms / 3_600_000))} h`;
}

/** `consumed by billing`, `waiting`. */
export function describeState({ state, consumer, destination }: Hop): string {
  if (state === 'copied' && isTopic(destination)) return 'published';
  if (consumer === null) return state;
  if (state === 'consumed' || state === 'held' || state === 'lost') return `${state} by ${consumer}`;
  return state === 'dead-lettered' ? `rejected by ${consumer}` : `${state}, after ${consumer} had it`;
}

/** `waited 3 ms`, `held 1.2 s`, `2 retries`: those that apply. */
export function describeTimes({ waitedMs, heldMs, retries }: Hop): string[] {
  return [
    ...(waitedMs === null ? [] : [`waited ${formatDuration(waitedMs)}`]),
    ...(heldMs === null ? [] : [`held ${formatDuration(heldMs)}`]),
    ...(retries === 0 ? [] : [retries === 1 ? '1 retry' : `${formatNumber(retries)} retries`]),
  ];
}

/** A temporary destination's name is a generated id, which tells a reader nothing. */
export function describePlace({ destination, subscription }: Pick<Hop, 'destination' | 'subscription'>): string {
  const name = isTemporary(destination) ? `temporary ${isTopic(destination) ? 'topic' : 'queue'}` : destination.name;
  return subscription === null ? name : `${name} › ${subscription}`;
}

/** `2 flows`, `more than 20 flows`. */
export function describeCount({ flows, more }: FlowAnswer): string {
  return `${more ? 'more than ' : ''}${counted(flows.length, 'flow')}`;
}

/** `5 hops · waiting in shipping`. */
export function describeFlow({ hops, outcome }: FlowSummary): string {
  return `${counted(hops, 'hop')} · ${outcome}`;
}
