import type { Destination } from '../../jms/destination';
import type { Count } from '../../jms/overview';
import type { PlaceKind } from '../../project/links/place';

// Applications and destinations as a graph. All of it is safe to pass as JSON.

export interface SystemMap {
  /** Both lists are sorted by id, so that the same system always gets the same layout. */
  nodes: MapNode[];
  links: MapLink[];
}

export type Status =
  /** The broker has seen it, and the code declares it or has no say in it. */
  | 'seen'
  /** The broker has seen it, but it was not found in the code. */
  | 'not-in-code'
  /** It is declared, and the broker is sure that it has not seen it. */
  | 'never-seen'
  /** It is declared, and no broker can tell whether it has been used. */
  | 'unknown';

export const STATUS_WORDS: Record<Status, string> = {
  seen: 'seen',
  'not-in-code': 'not found in code',
  'never-seen': 'never seen',
  unknown: 'traffic unknown',
};

export type MapNode = ApplicationNode | DestinationNode;

export interface ApplicationNode {
  kind: 'application';
  id: string;
  name: string;
  status: Status;
  /** Set for the test code of a module. */
  inTest?: true;
  /** The names under which the broker knows it, with the evidence that ties each to this code. */
  knownAs: string[];
  /** Whether it is connected now. Undefined if that cannot be told. */
  connected: boolean | undefined;
  /** Its places whose destination could not be resolved. */
  unresolved: CodeLine[];
}

export interface DestinationNode {
  kind: PlaceKind;
  id: string;
  name: string;
  status: Status;
  wildcard?: true;
  takesDeadLetters?: true;
  /** Set if the broker lists it. */
  counts?: { pending: Count; consumers: Count; enqueued: Count; dequeued: Count };
  /** Messages a second. */
  rateIn?: number | undefined;
  rateOut?: number | undefined;
}

/** It points the way that messages go. `matches` leads from a destination to a wildcard that covers it. */
export interface MapLink {
  id: string;
  kind: 'sends' | 'listens' | 'forwards' | 'dead-letters' | 'matches';
  from: string;
  to: string;
  status: Status;
  places: CodeLine[];
  /** Messages since the broker started or was reset, and messages a second. */
  count?: number | undefined;
  rate?: number | undefined;
}

export interface CodeLine {
  root: string;
  file: string;
  line: number;
  /** The code that gives the destination. */
  expression: string;
}

/** The destination that a node stands for, if it is exactly one. */
export function destinationOf(node: MapNode): Destination | undefined {
  const { kind, name } = node;
  return (kind === 'queue' || kind === 'topic') && !node.wildcard ? { kind, name } : undefined;
}
