import { formatDestination, isTemporary, isTopic } from '../jms/destination';
import type { Count, DestinationOverview, DurableOverview } from '../jms/overview';
import { listApplications, type ListedApplication } from '../operations/applications';
import { withConnection } from './connect';
import type { ConnectOptions } from './connect-options';
import { fail, escapeForTerminal, note, print } from './terminal';

export interface ListFlags extends ConnectOptions {
  json?: boolean;
}

export function list(flags: ListFlags): Promise<void> {
  return withConnection(flags, async ({ management }) => {
    const overview = await management.overview();
    if (!overview.destinations) {
      throw new Error([management.problem, management.whyNot('destinations')].filter(Boolean).join('\n'));
    }
    const destinations = overview.destinations
      .filter(({ destination }) => !isTemporary(destination))
      .sort((a, b) => nameOf(a).localeCompare(nameOf(b), 'en', { numeric: true }));
    const applications = listApplications(overview);
    const lines = flags.json
      ? [jsonOf(destinations, overview.durables, applications)]
      : tablesOf(destinations, overview.durables, applications);
    for (const line of lines) await print(line);

    if (destinations.length === 0 && !flags.json) note('The broker has no queues or topics.');
    if (management.whyNot('counts')) note('Counts are unknown. They need --jolokia, or the statistics plugin.');
    // Fail, because the list lacks the counts that the user asked for.
    if (management.problem) fail(management.problem);
  });
}

const nameOf = ({ destination }: DestinationOverview): string => formatDestination(destination);

function jsonOf(
  destinations: DestinationOverview[],
  durables: DurableOverview[] | undefined,
  applications: ListedApplication[] | undefined,
): string {
  const whole = {
    destinations: destinations.map(({ destination, ...counts }) => ({
      destination: formatDestination(destination),
      ...destination,
      ...counts,
    })),
    durables: durables?.map((durable) => ({ ...durable, topic: formatDestination(durable.topic) })),
    applications,
  };
  return JSON.stringify(whole, (_key, value: unknown) => value ?? null);
}

function tablesOf(
  destinations: DestinationOverview[],
  durables: DurableOverview[] = [],
  applications: ListedApplication[] = [],
): string[] {
  const shown = (count: Count): string => String(count ?? '?');
  const counts = destinations.map((each) => [
    nameOf(each),
    isTopic(each.destination) ? '-' : shown(each.pending),
    ...[each.enqueued, each.dequeued, each.consumers].map(shown),
  ]);
  const subscriptions = durables.map(({ clientId, name, topic, online, backlog, selector }) => [
    name,
    clientId,
    formatDestination(topic),
    online ? 'online' : 'offline',
    shown(backlog),
    selector ?? '',
  ]);
  const running = applications.map(({ name, pid, connections, reconnects, consumes }) => [
    name,
    String(pid ?? '?'),
    reconnects ? `${connections}, and short-lived ones` : String(connections),
    consumes.join(' '),
  ]);
  return [
    ...table(['DESTINATION', 'PENDING', 'ENQUEUED', 'DEQUEUED', 'CONSUMERS'], counts),
    ...(durables.length > 0 ? [''] : []),
    ...table(['DURABLE SUBSCRIPTION', 'CLIENT ID', 'TOPIC', 'STATE', 'BACKLOG', 'SELECTOR'], subscriptions),
    ...(running.length > 0 ? [''] : []),
    ...table(['APPLICATION', 'PID', 'CONNECTIONS', 'CONSUMES'], running),
  ];
}

function table(heading: string[], body: string[][]): string[] {
  if (body.length === 0) return [];
  const rows = [heading, ...body].map((row) => row.map(escapeForTerminal));
  const widths = heading.map((_, column) => rows.reduce((widest, row) => Math.max(widest, row[column]!.length), 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]!))
      .join('  ')
      .trimEnd(),
  );
}
