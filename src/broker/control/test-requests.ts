import { formatMessageId } from '../../jms/message';
import { encodeMessage } from '../../wire/openwire/messages';
import type { ControlParts, Handlers } from './handlers';
import type { TestRequests } from './protocol';

const LATEST_MESSAGES = 200;

export function testHandlers({ debug, recent, log }: ControlParts): Handlers<keyof TestRequests> {
  const { testing, stubs } = debug;
  return {
    awaitIdle: ({ timeoutMs }) => testing.awaitIdle(timeoutMs),
    sentTo: async (request) => ({ attached: (await testing.sentTo(request)).map(encodeMessage) }),
    latestMessageIds: () => testing.sent.latest(LATEST_MESSAGES).map(({ id }) => formatMessageId(id)),
    latestProblems: () => log.problems,
    reset: () =>
      testing.reset(() => {
        recent.clear();
        log.problems.length = 0;
      }),
    advanceTime: ({ ms }) => testing.advanceTime(ms),
    addStub: (settings) => stubs.add(settings),
    removeStub: ({ id }) => stubs.remove(String(id)),
  };
}
