import * as vscode from 'vscode';
import type { Connection } from '../../bridge/connection';
import {
  checkSingleDestination,
  type Destination,
  formatDestination,
  parseDestination,
  sameDestination,
} from '../../jms/destination';
import { messageOf } from '../../jms/errors';
import type { Overview } from '../../jms/overview';
import { type ManualSession, MODE_NAMES } from '../../operations/sessions';
import { sortByName } from '../../tree/lists';
import { describeCounts, destinationsOf, iconOf } from '../../tree/rows/destinations';
import { describeOpenWork } from '../../tree/rows/sessions';
import { dotted } from '../../tree/text';
import type { Target } from '../command';
import type { Context } from '../context';
import { answered, type Choice, type ChoiceItem, itemOf, pickUnlessOne } from './prompts';

// Each picker returns what the target already names, and asks only when there is a real choice.

export interface ConnectionNeed {
  title: string;
  /** Returns the reason why a connection is unsuitable, if it is. */
  whyNot?: (connection: Connection) => string | undefined;
}

/** The connection is connected by the time this returns. */
export async function pickConnection(context: Context, target: Target, need: ConnectionNeed): Promise<Connection> {
  const { connections } = context;
  // A connection that is down is still offered. Otherwise, with the embedded broker stopped, an external one would be
  // chosen without asking.
  const able = connections.all().filter((each) => each.state.status !== 'connected' || !need.whyNot?.(each));
  const offered = able.length > 0 ? able : connections.all();
  const connection =
    target.connection ??
    (await pickUnlessOne(offered.map(connectionChoice), {
      ...need,
      placeholder: 'Connection',
      none: 'There is no connection.',
    }));
  await connections.connect(connection);
  const reason = need.whyNot?.(connection);
  if (reason) throw new Error(reason);
  return connection;
}

export function connectionChoice(connection: Connection): Choice<Connection> {
  const { name, url, state, readOnly } = connection;
  const connected = state.status === 'connected';
  const description = dotted(!connected && 'offline', readOnly && 'read-only', url);
  return { value: connection, label: name, description, icon: connected ? 'server' : 'debug-disconnect' };
}

export interface DestinationNeed {
  title: string;
  /** Either kind, if left out. */
  kind?: 'queue' | 'topic';
  /** Allows `orders.>` and `a,b`. */
  wildcards?: boolean;
  /** The destination that the box is prefilled with. */
  suggested?: Destination;
}

type DestinationItem = ChoiceItem<Destination | undefined> & { isFirst?: boolean };

const lastPicked = new WeakMap<Connection, Destination>();

/** Lists what the broker has, the last one picked first. Any other name can be typed. */
export async function pickDestination(
  connection: Connection,
  target: Target,
  need: DestinationNeed,
): Promise<Destination> {
  const destination = target.destination ?? (await askForDestination(connection, need));
  checkDestination(destination, need);
  lastPicked.set(connection, destination);
  return destination;
}

/** Parses a typed destination. A name without a prefix gets the kind that is needed. */
export function readDestination(text: string, need: Omit<DestinationNeed, 'title'>): Destination {
  const parsed = parseDestination(text);
  const bare = parsed.name === text.trim();
  const destination = bare && need.kind ? { ...parsed, kind: need.kind } : parsed;
  checkDestination(destination, need);
  return destination;
}

function checkDestination(destination: Destination, { kind, wildcards }: Omit<DestinationNeed, 'title'>): void {
  if (kind && !destination.kind.endsWith(kind)) throw new Error(`${formatDestination(destination)} is not a ${kind}.`);
  if (!wildcards) checkSingleDestination(destination);
}

async function askForDestination(connection: Connection, need: DestinationNeed): Promise<Destination> {
  const picker = vscode.window.createQuickPick<DestinationItem>();
  picker.ignoreFocusOut = true;
  picker.title = `${need.title} on ${connection.name}`;
  picker.placeholder = `Pick a ${need.kind ?? 'queue or topic'}, or type a name`;
  picker.value = need.suggested ? formatDestination(need.suggested) : '';
  picker.busy = true;

  // VS Code would sort the closest match first, and Enter on the new name `order` would pick `orders`.
  Object.assign(picker, { sortByLabel: false });

  let listed: DestinationItem[] | undefined;
  const draw = (): void => {
    if (listed) picker.items = destinationItems(listed, picker.value, need);
  };
  const listing = new AbortController();
  void connection.management
    .overview({ signal: listing.signal })
    .then((overview) => (listed = destinationChoices(overview, need.kind, lastPicked.get(connection)).map(itemOf)))
    .catch((error) => (picker.placeholder = `Type a name. The list is not available: ${messageOf(error)}`))
    .finally(() => {
      listed ??= [];
      picker.busy = false;
      draw();
    });

  const { promise, resolve } = Promise.withResolvers<Destination | undefined>();
  picker.onDidChangeValue(draw);
  picker.onDidAccept(() => {
    // Enter can come before the items have caught up with the text, so the first item is worked out again.
    const [item] = picker.selectedItems;
    const destination = (item && !item.isFirst ? item : destinationItems(listed ?? [], picker.value, need)[0])?.value;
    if (destination) resolve(destination);
  });
  picker.onDidHide(() => resolve(undefined));
  picker.show();
  const destination = await promise;
  listing.abort();
  picker.dispose();
  return answered(destination);
}

/**
 * The first item is what Enter takes: exactly the typed name, or without one the first that is listed.
 * VS Code reports a pick by its position, so all the other listed items keep theirs whatever is typed.
 */
function destinationItems(listed: DestinationItem[], text: string, need: DestinationNeed): DestinationItem[] {
  const listedAs = ({ value }: Choice<Destination | undefined>): DestinationItem | undefined =>
    value?.name === text.trim() ? listed.find((item) => sameDestination(item.value!, value)) : undefined;
  const choices = typedChoices(text, need);
  const existing = choices.flatMap((choice) => listedAs(choice) ?? []);
  const [typed, ...moreTyped] = [...existing, ...choices.filter((choice) => !listedAs(choice)).map(itemOf)];
  // An empty label matches no text, which hides an item that is shown as typed.
  const [head, ...rest] = listed.map((item) => (existing.includes(item) ? { ...item, label: '' } : item));
  const first = typed ?? head;
  if (!first) return [];
  return [
    { ...first, alwaysShow: true, isFirst: true },
    ...rest,
    ...(typed && head ? [head] : []),
    ...moreTyped.map((item) => ({ ...item, alwaysShow: true })),
  ];
}

export function destinationChoices(
  overview: Overview,
  kind?: 'queue' | 'topic',
  first?: Destination,
): Choice<Destination>[] {
  const rank = (destination: Destination): string =>
    first && sameDestination(first, destination) ? '' : destination.kind;
  return sortByName(
    destinationsOf(overview, kind),
    ({ destination }) => `${rank(destination)} ${destination.name}`,
  ).map((counts) => ({
    value: counts.destination,
    label: counts.destination.name,
    description: dotted(!kind && counts.destination.kind, describeCounts(counts)),
    icon: iconOf(counts.destination),
  }));
}

function typedChoices(text: string, need: DestinationNeed): Choice<Destination | undefined>[] {
  if (!text.trim()) return [];
  try {
    const kinds = need.kind || text.includes('://') ? [need.kind] : (['queue', 'topic'] as const);
    return kinds
      .map((kind) => readDestination(text, { ...need, kind }))
      .map((value) => ({ value, label: formatDestination(value), description: 'as typed', icon: 'edit' }));
  } catch (error) {
    return [{ value: undefined, label: messageOf(error), icon: 'error' }];
  }
}

export interface SessionNeed {
  title: string;
  mode?: ManualSession['mode'];
}

export async function pickSession(
  { sessions }: Context,
  target: Target,
  { title, mode }: SessionNeed,
): Promise<ManualSession> {
  if (target.session) return target.session;
  const fitting = sessions.all(target.connection?.id).filter((session) => !mode || session.mode === mode);
  const none =
    mode === 'transacted'
      ? 'No transaction is open. Run Begin Transaction first.'
      : `No ${mode ? `${MODE_NAMES[mode]} ` : ''}session is open. Run Open Session first.`;
  return pickUnlessOne(fitting.map(sessionChoice), { title, placeholder: 'Session', none });
}

export function sessionChoice(session: ManualSession): Choice<ManualSession> {
  const { label, mode, connection } = session;
  const description = dotted(describeOpenWork(session), MODE_NAMES[mode], connection.name);
  return { value: session, label, description, icon: mode === 'transacted' ? 'git-commit' : 'arrow-swap' };
}
