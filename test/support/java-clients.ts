// Real Java clients for a test to drive step by step. The Java half is test/java/src/puppet/Clients.java.
import { type Profile, startJava } from './java.ts';

export type Mode = 'AUTO_ACKNOWLEDGE' | 'CLIENT_ACKNOWLEDGE' | 'DUPS_OK_ACKNOWLEDGE' | 'SESSION_TRANSACTED';
export type JavaClients = Awaited<ReturnType<typeof startJavaClients>>;

/**
 * Starts one JVM, which runs any number of clients. With the profile `core-jakarta` or `core-javax`, a URL that starts
 * with `core:`, as in `core:tcp://127.0.0.1:61616`, gets Artemis's client.
 */
export async function startJavaClients(profile?: Profile) {
  const jvm = await startJava('puppet.Clients', [], {
    ...(profile && { profile }),
    properties: { 'org.slf4j.simpleLogger.defaultLogLevel': 'off' },
  });

  /**
   * Connects a client with one session. Its name is its client id; with an empty name it makes one up.
   * What the client throws is thrown here, as "Class: message".
   */
  async function connect(url: string, name: string, mode: Mode = 'AUTO_ACKNOWLEDGE', start = true) {
    const call = async (...words: (string | number)[]) => {
      const answer = await jvm.ask([name, ...words].join('\t'));
      if (answer.startsWith('thrown ')) throw new Error(answer.slice(7));
      return answer.slice(3);
    };
    await call('connect', url, mode);
    if (start) await call('start');

    const receive = async (waitMs = 20_000) => {
      const answer = await call('receive', waitMs);
      const [text, id, redelivered] = answer.split('\t');
      return answer === 'null' ? null : { text: text!, id: id!, redelivered: redelivered === 'true' };
    };
    const send = (to: string, text: string, ...options: string[]) => call('send', to, text, ...options);
    return {
      call,
      send,
      receive,
      /** Sends "m1", "m2" and so on, and returns their ids. */
      async sendMany(to: string, count: number, ...options: string[]) {
        const ids = [];
        for (let number = 1; number <= count; number++) ids.push(await send(to, `m${number}`, ...options));
        return ids;
      },
      consume: (from: string, selector = '', durable = '') => call('consume', from, selector, durable),
      async texts(count: number) {
        const texts = [];
        while (texts.length < count) texts.push((await receive())?.text);
        return texts;
      },
      /** What a short wait brings, where nothing is expected. */
      more: () => receive(150),
    };
  }

  return { connect, stop: () => jvm.kill() };
}
