import type { BrokerEvent, Gate } from '../../jms/broker-events';
import type { ConnectionInfo, TransactionSnapshot } from '../../jms/broker-state';
import { messageOf } from '../../jms/errors';
import type { Message } from '../../jms/message';
import type { BrokerState } from './model';

// Listeners and gates run in the middle of a change. They may ask questions, publish and claim, but
// must not open, close or purge anything. The journal does not write while they run.

export function emit(broker: BrokerState, event: BrokerEvent): void {
  broker.journal.withoutFlush(() => {
    for (const listener of broker.listeners.of(event.type)) {
      try {
        listener.onEvent(event);
      } catch (error) {
        // A faulty listener must not leave the change half done, or end the process.
        broker.onFault(error as Error);
      }
    }
  });
}

export function emitStoreFailure(broker: BrokerState, error: unknown): void {
  emit(broker, { type: 'store-failed', cause: messageOf(error) });
}

/** Whether no gate answers false. What a gate throws is passed on. */
export function passesGates(broker: BrokerState, ask: (gate: Gate) => boolean | void): boolean {
  return broker.journal.withoutFlush(() => broker.gates.every((gate) => ask(gate) !== false));
}

/** Calls `answer` once every gate has let the reply pass. */
export function replyThroughGates(
  gates: Gate[],
  connection: ConnectionInfo,
  to: Message | TransactionSnapshot,
  answer: () => void,
  from = 0,
): void {
  const gate = gates[from];
  if (!gate) return answer();
  const next = from === gates.length - 1 ? answer : () => replyThroughGates(gates, connection, to, answer, from + 1);
  if (gate.reply) gate.reply(connection, to, next);
  else next();
}
