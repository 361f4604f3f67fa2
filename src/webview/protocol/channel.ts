import type { Events, Requests } from './requests';

// How a page and its host talk: requests with an id and one reply, and events that the host pushes. All of it is JSON.

export type RequestName = keyof Requests;
export type Params<Name extends RequestName> = Parameters<Requests[Name]>[0];
export type Result<Name extends RequestName> = ReturnType<Requests[Name]>;

export type ToHost =
  /** The page has loaded, or loaded again, and listens. */
  | { kind: 'ready' }
  | { kind: 'request'; id: number; name: RequestName; params: unknown }
  | { kind: 'cancel'; id: number };

export type ToPage =
  | { kind: 'reply'; id: number; result: unknown }
  | { kind: 'failure'; id: number; message: string }
  /** The request stopped because the page cancelled it, and has nothing else to report. */
  | { kind: 'cancelled'; id: number }
  | { kind: 'event'; name: keyof Events; data: unknown };
