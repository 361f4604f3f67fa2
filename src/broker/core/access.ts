import type { Destination } from '../../jms/destination';

/** What a client presents when it connects. */
export interface Login {
  userName: string | null;
  password: string | null;
  /** Whether the client came over TLS. */
  secure?: boolean | undefined;
  /** The subject of its verified certificate, as in `CN=billing, O=Shop`. */
  certificateSubject?: string | undefined;
}

/** `admin` is the right to create and remove a destination. */
export type Right = 'read' | 'write' | 'admin';

/** What a user may do. A destination here can be a wildcard or a composite. */
export interface Rights {
  /** The user's name in a refusal. */
  readonly userName: string | null;
  /** For a wildcard: whether the user may name it. A consumer then reads only the destinations that it may read. */
  allows(right: Right, destination: Destination): boolean;
  /** Whether the user may read every destination that a wildcard can ever cover. */
  readsAll(wildcard: Destination): boolean;
}

/** Throws a SecurityException if the login is refused. Returns undefined for a user who may do everything. */
export type Authenticate = (login: Login) => Rights | undefined;
