import type { Destination } from './destination';

/** The connections of one process. */
export interface Application {
  id: string;
  /** The runs of one application share it, and no other application has it. */
  name: string;
}

/** What the user does by hand, in any window or with the command line. */
export const WORKBENCH: Application = { id: 'own', name: 'JMS Workbench' };

export interface DestinationUse {
  role: 'consumer' | 'producer';
  destination: Destination;
}

export interface ApplicationOverview extends Application {
  /** The evidence behind its automatic name, such as "its client id, shop". */
  recognisedBy: string;
  /** These two are known only for a process on the broker's machine. */
  pid: number | undefined;
  program: string | undefined;
  /** Its open connections. */
  connectionIds: string[];
  /** True if it keeps opening short-lived connections. It is then listed between them too. */
  reconnects: boolean;
  /** If it reconnects: the destinations that it has consumed from and sent to. */
  uses: DestinationUse[];
}
