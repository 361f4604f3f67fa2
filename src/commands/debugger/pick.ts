import type { Connection } from '../../bridge/connection';
import type { Debugging } from '../../bridge/debugging';
import type { Row } from '../../tree/row';
import type { Target } from '../command';
import type { Context } from '../context';
import { pickUnlessOne } from '../ui/prompts';

export interface Debuggee {
  connection: Connection;
  debugging: Debugging;
}

/** Picks the broker to debug. That broker is running by the time this returns. */
export async function pickDebuggee({ connections, broker }: Context, target: Target): Promise<Debuggee> {
  const connection: Connection = target.connection ?? broker.connection;
  const { debugging, name } = connection;
  if (!debugging)
    throw new Error(`The debugger works only with the embedded broker, and ${name} is an external broker.`);
  await connections.connect(connection);
  return { connection, debugging };
}

/** Offers `items` in a quick pick, with the text and icons of their rows in the tree. */
export function pickAsRows<T>(items: T[], rowOf: (item: T) => Row, title: string, none: string): Promise<T> {
  return pickUnlessOne(
    items.map((value) => ({ ...rowOf(value), value })),
    { title, none },
  );
}
