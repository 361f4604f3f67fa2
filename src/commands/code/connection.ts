import type { Connection } from '../../bridge/connection';
import { Emitter } from '../../bridge/events';
import type { Overview } from '../../jms/overview';
import type { Context } from '../context';
import { connectionChoice } from '../ui/pickers';
import { pick } from '../ui/prompts';

const CHOSEN = 'jms.code.connection';

/** A slow broker must not hold up what the code alone can answer. */
const BROKER_WAIT_MS = 2000;

const chosen = new Emitter();
export const onDidChooseCodeConnection = chosen.event;

/** The broker that the lenses show: the chosen one, or else the first that is connected, or else the embedded one. */
export function codeConnection({ connections, broker, extension }: Context): Connection {
  return (
    connections.get(extension.workspaceState.get(CHOSEN, '')) ??
    connections.all().find(({ state }) => state.status === 'connected') ??
    broker.connection
  );
}

/** Undefined if the broker is down, or does not answer in time. */
export async function overviewOf({ state, management }: Connection): Promise<Overview | undefined> {
  if (state.status !== 'connected') return undefined;
  return management.overview({ signal: AbortSignal.timeout(BROKER_WAIT_MS) }).catch(() => undefined);
}

export async function chooseCodeConnection(context: Context, given: Connection | undefined): Promise<void> {
  const { connections, extension } = context;
  const automatic = {
    value: undefined,
    label: 'Automatic',
    description: 'the embedded broker while it runs, or else the first that is connected',
    icon: 'wand',
  };
  const options = { title: 'Broker for the Code Lenses', placeholder: `Now ${codeConnection(context).name}` };
  const connection =
    given ?? (await pick<Connection | undefined>([...connections.all().map(connectionChoice), automatic], options));
  await extension.workspaceState.update(CHOSEN, connection?.id);
  chosen.fire();
}
