import type { DestinationUse } from './applications';
import type { Destination } from './destination';

// Who has used which destination since the broker started or was reset. All of it is safe to pass as JSON.

export interface Traffic {
  /** One application may be listed several times: for each of its runs, and for each open connection. */
  applications: ApplicationTraffic[];
  transfers: Transfer[];
  /** False once something has been left out for lack of room. */
  complete: boolean;
}

export interface ApplicationTraffic {
  name: string;
  /** The evidence behind its automatic name. Copies of one application that run at once share it. */
  recognisedBy: string;
  /** The `spring.application.name` that the Spring add-on has reported. */
  ownName?: string | undefined;
  /** Its main class, or the path of its jar or project. */
  program?: string | undefined;
  /** The classes of the listeners that the Spring add-on has reported. */
  listenerClasses: string[];
  uses: CountedUse[];
}

export interface CountedUse extends DestinationUse {
  /** The messages that arrived from it, or that it acknowledged. Undefined where the broker does not tell. */
  count: number | undefined;
}

/** Messages that the broker itself has passed from one destination to another. */
export interface Transfer {
  kind: 'forwards' | 'dead-letters';
  from: Destination;
  to: Destination;
  count: number;
}
