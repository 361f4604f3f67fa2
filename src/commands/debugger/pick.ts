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

/** It is running by the time this returns. */
export async function pickDebuggee({ connections, broker }: Context, target: Target): Promise<Debuggee> {
  const connection: Connection = target.connection ?? broker.connection;
  const { debugging, name } = connection;
  if (!debugging) throw new Error(`Only the embedded broker can be looked into, and ${name} is another.`);
  await connections.connect(connection);
  return { connection, debugging };
}

/** Offers things as the tree shows them. */
export function pickAsRows<T>(items: T[], rowOf: (item: T) => Row, title: string, none: string): Promise<T> {
  return pickUnlessOne(
    items.map((value) => ({ ...rowOf(value), value })),
    { title, none },
  );
}
