import { formatDestination } from '../../jms/destination';
import { counted, listOf } from '../../jms/wording';
import type { Role } from '../../project/links/place';
import { iconOf } from '../../tree/rows/destinations';
import type { Context } from '../context';
import { pickUnlessOne } from '../ui/prompts';
import type { CodeIndex, WorkspacePlace } from './code-index';
import { codeOf, type CodeTarget } from './code-of';
import { codeConnection } from './connection';
import { candidatesFor, describeNames } from './lens-text';
import { otherSideOf } from '../../project/links/matching';
import { openPlace, pickPlace } from './open-place';
import { placesAtCursor } from './positions';

export async function goTo(context: Context, role: Role, target: CodeTarget): Promise<void> {
  const title = role === 'sends' ? 'Go to Sender' : 'Go to Listener';
  const index = await context.report.progress('Reading the code', () => context.code(), { cancellable: false });
  const { found, names } = await find(
    index,
    role,
    { ...target, connection: target.connection ?? codeConnection(context) },
    title,
  );
  if (found.length > 0) return openPlace(await pickPlace(found, `${title} of ${names}`));
  context.report.info(describeNone(index, role, names));
}

/** Says no more than the index knows: a place whose name is unknown may be the one. */
export function describeNone(index: CodeIndex, role: Role, names: string): string {
  const unknown = index.places().filter((place) => place.role === role && place.destination === null).length;
  const [verb, noun] = role === 'sends' ? ['sends to', 'sender'] : ['listens on', 'listener'];
  const rest = unknown > 0 ? `The destination of ${counted(unknown, noun)} is unknown.` : 'Another service may.';
  return `No code was found in this workspace that ${verb} ${names}. ${rest}`;
}

async function find(
  index: CodeIndex,
  role: Role,
  target: CodeTarget,
  title: string,
): Promise<{ found: WorkspacePlace[]; names: string }> {
  const all = index.places();
  const { found, destinations } = await codeOf(all, role, target);
  if (found.length > 0 || destinations.length > 0)
    return { found, names: listOf(new Set(destinations.map(formatDestination))) };
  if (target.finding) throw new Error('This finding names no queue or topic.');
  const here = (target.places ?? placesAtCursor(index)).filter((place) => place.role !== role);
  if (here.length === 0) return pickName(all, role, title);
  const inCode = here.flatMap((place) => otherSideOf(place, all));
  // The broker may know of a link that the code does not show.
  const asked = inCode.length > 0 ? [] : here.flatMap(candidatesFor);
  const answers = await Promise.all(asked.map((destination) => codeOf(all, role, { ...target, destination })));
  return { found: [...inCode, ...answers.flatMap((answer) => answer.found)], names: describeNames(here) };
}

/** From the palette, away from any place: offers the names that the code has. */
async function pickName(
  all: WorkspacePlace[],
  role: Role,
  title: string,
): Promise<{ found: WorkspacePlace[]; names: string }> {
  const named = all.filter((place) => place.role === role && place.destination !== null);
  const choices = [...Map.groupBy(named, ({ destination }) => destination!)]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([names, found]) => {
      const { kind } = found[0]!;
      return {
        value: { found, names },
        label: names,
        icon: kind === 'unknown' ? 'question' : iconOf({ kind, name: names }),
      };
    });
  const none = `No code was found in this workspace that ${role === 'sends' ? 'sends to' : 'listens on'} a known destination.`;
  return pickUnlessOne(choices, { title, placeholder: 'Destination', none });
}
