import { perform } from '../../../src/operations/catalogue/index.ts';
import { brokerHere, brokerProcess } from '../debugger/support.ts';

/** Long enough for a machine under load. No test waits this long unless it fails. */
export const PATIENT = 60_000;

type Started = Awaited<ReturnType<typeof brokerHere | typeof brokerProcess>>;

/** Adds the catalogue's operations to a broker. */
export function withOperations<Broker extends Started>(broker: Broker) {
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  const run = (name: string, input: object = {}): Promise<any> => perform(name, input, broker.connection);
  return {
    ...broker,
    run,
    send: (destination: string, body: unknown, more: object = {}) => run('send', { destination, body, ...more }),
    idle: (timeoutMs = PATIENT) => run('wait', { idle: true, timeoutMs }),
    bodies: async (destination: string, selector?: string): Promise<unknown[]> =>
      (await run('sent-to', { destination, selector })).messages.map(({ body }) => body),
  };
}

/** A broker in this process that has been reset, as it is at the start of a test. */
export async function testBroker() {
  const broker = withOperations(await brokerHere());
  await broker.run('reset');
  return broker;
}
