import { chosenPartOf, hostOf } from '../../jms/application-names';
import type { Application, DestinationUse } from '../../jms/applications';
import type { ConnectionInfo } from '../../jms/broker-state';
import type { Destination } from '../../jms/destination';
import type { Named } from './names';

// What is kept for each application and connection.

export interface Tracked extends Named {
  readonly id: string;
  pid: number | undefined;
  /** True if its connections were grouped by the process behind their sockets, not by their ids. */
  foundBySocket: boolean;
  readonly connections: Set<ConnectionInfo>;
  activeAt: number;
  /** How many short-lived connections it has closed, and whether it has opened another after the second. */
  shortLived: number;
  reconnects: boolean;
  readonly uses: DestinationUse[];
  /** Set on a group of connections without a known process, once a process has turned out to open such connections. */
  probably: Tracked | undefined;
}

/** A connection's place in an application. */
export interface Member {
  application: Tracked;
  readonly since: number;
  /** False while only its host, login and client id put it in the application. */
  certain: boolean;
  /** The name that the Spring add-on has reported over this connection. */
  ownName?: string;
}

export function newApplication(id: string, address: string, now: number): Tracked {
  return {
    id,
    name: '',
    source: '',
    instance: 0,
    evidence: { clientIds: [], program: undefined, userName: undefined, consumes: undefined, address },
    pid: undefined,
    foundBySocket: false,
    connections: new Set(),
    activeAt: now,
    shortLived: 0,
    reconnects: false,
    uses: [],
    probably: undefined,
  };
}

export const applicationOf = ({ application }: Member): Tracked => application.probably ?? application;
export const valueOf = ({ id, name }: Tracked): Application => ({ id, name });

/** What connections without a known process must have in common to count as one application. */
export function lookalikeKey(
  { protocol, address, userName, clientId }: ConnectionInfo,
  consumes: Destination | undefined,
): string {
  return JSON.stringify([protocol, hostOf(address), userName, chosenPartOf(clientId), consumes?.name]);
}
