import type { ApplicationOverview } from '../jms/applications';
import { applicationsOf, connectionsFinder } from '../jms/applications-of';
import { formatDestination, isTemporary } from '../jms/destination';
import type { Overview } from '../jms/overview';

/** An application as a result lists it. */
export interface ListedApplication extends Pick<ApplicationOverview, 'id' | 'name' | 'reconnects'> {
  pid: number | null;
  program: string | null;
  connections: number;
  consumes: string[];
}

/** Undefined if the broker does not tell its clients. */
export function listApplications(overview: Overview): ListedApplication[] | undefined {
  const connectionsOf = connectionsFinder(overview.clients);
  return applicationsOf(overview)
    ?.map((application) => {
      const { id, name, pid = null, program = null, reconnects, uses } = application;
      const connections = connectionsOf(application);
      const consumed = [
        ...connections.flatMap(({ consumers }) => consumers.filter(({ browser }) => !browser)),
        ...uses.filter(({ role }) => role === 'consumer'),
      ].flatMap(({ destination }) => (isTemporary(destination) ? [] : formatDestination(destination)));
      return {
        id,
        name,
        pid,
        program,
        connections: connections.length,
        reconnects,
        consumes: [...new Set(consumed)].sort(),
      };
    })
    .sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
}
