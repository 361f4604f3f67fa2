import type { Connection } from '../../bridge/connection';
import { type Destination, formatDestination, isWildcard, sameDestination } from '../../jms/destination';
import { findDestination } from '../../jms/overview';
import { iconOf } from '../../tree/rows/destinations';
import { commandToShow } from '../../webview/host/browser/command';
import { runCommand } from '../command';
import type { Context } from '../context';
import { pickDebuggee } from '../debugger/pick';
import { sendOncePerClick } from '../files/double-click';
import { pickUnlessOne } from '../ui/prompts';
import type { WorkspacePlace } from './code-index';
import { selectorOf } from './last-message';
import { breakpointsOn, candidatesFor, destinationsFor, distinctEnds } from './lens-text';
import { preferring } from '../../project/links/matching';

export type LensAction = 'browse' | 'addBreakpoint' | 'removeBreakpoint' | 'timeline';

export async function runLensAction(
  context: Context,
  connection: Connection,
  places: WorkspacePlace[],
  action: LensAction,
): Promise<void> {
  await context.connections.connect(connection);
  const choose = (title: string): Promise<Destination> => pickDestinationOf(connection, places, { title });
  switch (action) {
    case 'browse': {
      const destination = await pickDestinationOf(connection, places, { title: 'Browse', single: true });
      return runCommand(commandToShow(connection, destination), { connection, destination });
    }
    case 'timeline':
      return runCommand('jms.showTimeline', { connection, destination: await choose('Show Timeline') });
    case 'addBreakpoint':
      return sendOncePerClick(context, `breakpoint ${places[0]?.file} ${places[0]?.line}`, async () => {
        const destination = await choose('Add Breakpoint');
        const place = places.find((each) => each.destination === destination.name);
        const selector = selectorOf(place)?.text ?? '';
        // The lens still says Breakpoint for a moment after the first click.
        const { breakpoints } = await (await pickDebuggee(context, { connection })).debugging.state();
        const exists = breakpointsOn(places, breakpoints).some((each) =>
          sameDestination(each.destination, destination),
        );
        if (!exists) await runCommand('jms.addBreakpoint', { connection, destination, selector });
      });
    case 'removeBreakpoint': {
      const { debugging } = await pickDebuggee(context, { connection });
      for (const { id } of breakpointsOn(places, (await debugging.state()).breakpoints))
        await debugging.removeBreakpoint(id);
    }
  }
}

/**
 * Asks if a line has several destinations, or if neither the code nor the broker tells a queue from a topic. With
 * `single`, a wildcard gives way to the destinations that it matches.
 */
export async function pickDestinationOf(
  connection: Connection,
  places: WorkspacePlace[],
  { title, single = false }: { title: string; single?: boolean },
): Promise<Destination> {
  const ends = distinctEnds(places);
  const isPlain = (place: WorkspacePlace): boolean =>
    place.kind !== 'unknown' && !candidatesFor(place).some(isWildcard);
  const overview = ends.every(isPlain) ? undefined : await connection.management.overview().catch(() => undefined);
  const destinations = ends.flatMap((place) => {
    const candidates = candidatesFor(place);
    const matched = overview && single ? destinationsFor(place, overview).map(({ destination }) => destination) : [];
    if (matched.length > 0) return matched;
    return preferring(candidates, (each) => findDestination(overview?.destinations, each) !== undefined);
  });
  const choices = destinations.map((value) => ({ value, label: formatDestination(value), icon: iconOf(value) }));
  return pickUnlessOne(choices, { title, placeholder: 'Destination', none: 'The destination is not known.' });
}
