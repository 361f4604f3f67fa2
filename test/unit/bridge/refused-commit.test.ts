import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { parseBrokerUrl } from '../../../src/bridge/broker-url.ts';
import { createOpenWireMessaging } from '../../../src/bridge/messaging/openwire/index.ts';
import { queue } from '../../../src/jms/destination.ts';
import { createMessage } from '../../../src/jms/message.ts';
import { decodeCommand, encodeCommand, greeting } from '../../../src/wire/openwire/codec.ts';
import { TransactionOp } from '../../../src/wire/openwire/commands.ts';
import { FrameSplitter } from '../../../src/wire/openwire/frames.ts';

/** ActiveMQ reports a refused send from another thread, so that can arrive right behind its refusal of the commit. */
function refuseAndEnd(socket) {
  const frames = new FrameSplitter();
  const write = (...commands) => socket.write(Buffer.concat(commands.map(encodeCommand)));
  write(greeting({ inactivityMs: 0, maxFrameBytes: 2 ** 20 }), { command: 'BrokerInfo', brokerName: 'strict' });
  socket.on('error', () => {});
  socket.on('data', (chunk) => {
    frames.push(chunk);
    for (let frame; (frame = frames.next());) {
      const { command, op, commandId: correlationId, responseRequired } = decodeCommand(frame);
      if (command === 'TransactionInfo' && op === TransactionOp.commitOnePhase) {
        write(
          { command: 'ExceptionResponse', correlationId, exception: { className: 'XAException', message: 'Marked.' } },
          { command: 'ConnectionError', exception: { className: 'SecurityException', message: 'Not yours.' } },
        );
      } else if (responseRequired) {
        write({ command: 'Response', correlationId });
      }
    }
  });
}

test('a commit that is refused as its connection ends is reported as rolled back', async () => {
  const server = createServer(refuseAndEnd).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { addresses } = parseBrokerUrl(`tcp://127.0.0.1:${server.address().port}`);
  const messaging = createOpenWireMessaging({ protocol: 'openwire', addresses }, { redeliveryLimit: 6 });
  onTestFinished(async () => {
    await messaging.close();
    await once(server.close(), 'close');
  });

  const session = await messaging.openSession({ mode: 'transacted' });
  await session.send(createMessage({ destination: queue('secret') }), { confirmAtCommit: true });
  await expect(session.commit()).rejects.toMatchObject({
    type: 'TransactionRolledBackException',
    message: 'The commit failed, and the transaction was rolled back. Marked.',
  });
});
