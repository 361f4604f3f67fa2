import { addConsumer, addLogin, type Evidence, nameFrom, unusedName } from './application-names';
import type { ApplicationOverview } from './applications';
import type { ClientOverview, Overview } from './overview';

/** A broker's applications, or undefined if its clients are unknown. An external broker's are made from its clients. */
export function applicationsOf({ applications, clients }: Overview): ApplicationOverview[] | undefined {
  if (applications || !clients) return applications;
  const processes = Map.groupBy(
    clients.filter(({ own }) => !own),
    ({ processId, connectionId }) => processId ?? `connection ${connectionId}`,
  );
  const names = new Set<string>();
  // In the order of their ids, so that equal names get the same numbers each time.
  return [...processes.keys()].sort().map((id) => {
    const connections = processes.get(id)!.sort((a, b) => (a.clientId < b.clientId ? -1 : 1));
    const evident = nameFrom(evidenceOf(connections));
    const name = unusedName(evident.name, names);
    names.add(name);
    const connectionIds = connections.map(({ connectionId }) => connectionId);
    return {
      id,
      name,
      recognisedBy: evident.source,
      pid: undefined,
      program: undefined,
      connectionIds,
      reconnects: false,
      uses: [],
    };
  });
}

function evidenceOf(connections: ClientOverview[]): Evidence {
  const { address } = connections[0]!;
  const evidence: Evidence = { clientIds: [], program: undefined, userName: undefined, consumes: undefined, address };
  for (const { clientId, userName, consumers } of connections) {
    addLogin(evidence, clientId, userName);
    for (const { destination, browser } of consumers) if (!browser) addConsumer(evidence, destination);
  }
  return evidence;
}

/** Returns a function that gives an application's open connections. */
export function connectionsFinder(
  clients: ClientOverview[] = [],
): (application: ApplicationOverview) => ClientOverview[] {
  const byId = new Map(clients.map((client) => [client.connectionId, client]));
  return ({ connectionIds }) => connectionIds.flatMap((id) => byId.get(id) ?? []);
}
