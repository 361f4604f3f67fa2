import { OWN_CONNECTION_PREFIX } from '../../jms/overview';
import { cutTo } from '../../jms/wording';

// Generated ids are long and differ only here and there. The whole id belongs in a tooltip.

/** What the Java client makes up: ID:<host>-<port>-<time>-<factory>:<connection>. */
const GENERATED_CLIENT_ID = /^ID:.*-(\d+)-\d{13}-(\d+:\d+)$/;

export function shortClientId(clientId: string): string {
  if (clientId.startsWith(OWN_CONNECTION_PREFIX)) return 'by hand';
  return clientId.replace(GENERATED_CLIENT_ID, 'client $1-$2');
}

/** The start of each body, by message id. */
export type Previews = ReadonlyMap<string | null, string>;

const QUOTED_CHARS = 40;

/** Shortens the ids in a sentence. A message's id is replaced by the start of its body, if that is in `previews`. */
export function withShortIds(text: string, previews?: Previews): string {
  return text.replace(/\bID:\S*\w/g, (id) => {
    // A message id ends in the numbers of its session, its producer and itself.
    const numbers = /(:-?\d+){3,4}$/.exec(id)?.[0];
    if (!numbers) return id.startsWith(OWN_CONNECTION_PREFIX) ? 'JMS Workbench' : shortClientId(id);
    const body = previews?.get(id);
    if (body) return `“${cutTo(body, QUOTED_CHARS + 1)}”`;
    // A framework that makes a producer for each send numbers every message 1.
    return `ID:…${numbers.endsWith(':1') ? numbers : numbers.slice(numbers.lastIndexOf(':'))}`;
  });
}
