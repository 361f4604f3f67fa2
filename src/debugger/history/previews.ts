import type { Inspection } from '../../jms/broker-state';
import { formatDestination } from '../../jms/destination';
import { formatMessageId, type Message } from '../../jms/message';
import { summarize } from '../../jms/summary';
import { cutTo } from '../../jms/wording';
import type { RecentMessages } from '../ports';
import type { Entry } from './history';

const PREVIEW_CHARS = 80;
/** Only a transaction's first sends have a preview. */
const PER_TRANSACTION = 100;

/** The start of the body of an entry's message, or null if the broker no longer has it. */
export type PreviewOf = (entry: Entry, messageId: string) => string | null;

type Previewable = { message: Message; bodyBytes?: number };

/** The history has no bodies, so a preview comes from the recent or the uncommitted messages. Use it for one page. */
export function previewer(inspect: Inspection, recent: RecentMessages): PreviewOf {
  // Any question makes the broker finish the writes that have arrived, so the page shows their events too.
  inspect.backlog({ kind: 'scheduled' });
  const lists = new Map<string, Map<string, Previewable>>();
  const find = (name: string, list: () => Previewable[], id: string): Previewable | undefined => {
    if (!lists.has(name)) lists.set(name, new Map(list().map((each) => [formatMessageId(each.message.id), each])));
    return lists.get(name)!.get(id);
  };
  const uncommittedIn = (id: string): Previewable[] => {
    const sends: Previewable[] = [];
    for (const { head, bodyBytes } of inspect.messages({ kind: 'transaction', id })) {
      if (sends.push({ message: head, bodyBytes }) === PER_TRANSACTION) break;
    }
    return sends;
  };
  return ({ destination, backlog }, id) => {
    const found =
      (destination && find(formatDestination(destination), () => recent(destination), id)) ??
      (backlog?.kind === 'transaction' ? find(backlog.id, () => uncommittedIn(backlog.id), id) : undefined);
    return found ? cutTo(summarize(found.message, '', found.bodyBytes).preview, PREVIEW_CHARS) : null;
  };
}
