import { expect, test, vi } from 'vitest';
import { OpenWireProbe } from '../../../src/broker/servers/openwire/probe.ts';
import { queue } from '../../../src/jms/destination.ts';
import { AckType } from '../../../src/wire/openwire/commands.ts';

const producerId = { connectionId: 'ID:shop', sessionId: 1, value: 1 };
const held = [4, 5, 9].map((key) => ({ producerId, sequence: key, brokerSequence: key, text: null }));

function probed() {
  const written = [];
  const probe = new OpenWireProbe((command) => written.push(command));
  const answered = vi.fn();
  probe.afterListener({ id: 'ID:app:1:2:3', destination: queue('q') }, () => held, answered);
  const [{ consumerId, message }] = written;
  const acknowledge = (ackType, firstMessageId, lastMessageId, messageCount) => {
    const ack = { command: 'MessageAck', consumerId, ackType, firstMessageId, lastMessageId, messageCount };
    probe.notice(ack);
    return [ack.firstMessageId, ack.lastMessageId, ack.messageCount];
  };
  return { marker: message.id, consumerId, answered, acknowledge };
}

test('only the report of its own marker answers a probe', () => {
  const { marker, consumerId, answered, acknowledge } = probed();
  expect(consumerId).toEqual({ connectionId: 'ID:app:1', sessionId: 2, value: 3 });
  acknowledge(AckType.expired, held[0], held[0], 1);
  expect(answered).not.toHaveBeenCalled();
  acknowledge(AckType.expired, marker, marker, 1);
  expect(answered).toHaveBeenCalledOnce();
});

test('an acknowledgement whose range begins or ends with a marker covers just the real messages', () => {
  const { marker, acknowledge } = probed();
  expect(acknowledge(AckType.standard, held[0], marker, 3)).toEqual([held[0], held[1], 2]);
  expect(acknowledge(AckType.standard, marker, held[2], 2)).toEqual([null, held[2], 1]);
  expect(acknowledge(AckType.standard, held[0], held[2], 3)).toEqual([held[0], held[2], 3]);
});
