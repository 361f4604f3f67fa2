import type { Application } from '../../jms/applications';
import type { ConnectionInfo } from '../../jms/broker-state';
import type { DebuggedBroker } from '../ports';

export class Applications {
  constructor(readonly broker: DebuggedBroker) {}

  /** The application that a connection belongs or belonged to, under its present name. */
  of({ connectionId, clientId }: ConnectionInfo): Application {
    return { id: connectionId, name: clientId };
  }

  rename(id: string, name: string): void {
    throw new Error(`${id} cannot be renamed to ${name}.`);
  }
}
