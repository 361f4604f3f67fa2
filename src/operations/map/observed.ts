import { applicationsOf, connectionsFinder } from '../../jms/applications-of';
import { membersOf } from '../../jms/destination';
import type { Overview } from '../../jms/overview';
import type { CountedUse, Traffic } from '../../jms/traffic';

/** What an overview tells of the traffic: who has a consumer or a named producer open at this moment. */
export function trafficNow(overview: Overview): Traffic {
  const connectionsOf = connectionsFinder(overview.clients);
  const applications = (applicationsOf(overview) ?? []).map((application) => {
    const { name, recognisedBy } = application;
    const uses = connectionsOf(application).flatMap(({ consumers, producers }): CountedUse[] => [
      ...consumers.flatMap(({ destination, browser }) =>
        browser ? [] : { role: 'consumer' as const, destination, count: undefined },
      ),
      ...producers.flatMap(({ destination }) =>
        destination ? { role: 'producer' as const, destination, count: undefined } : [],
      ),
    ]);
    const single = uses.flatMap((use) => membersOf(use.destination).map((destination) => ({ ...use, destination })));
    return { name, recognisedBy, listenerClasses: [], uses: single };
  });
  return { applications, transfers: [], complete: false };
}
