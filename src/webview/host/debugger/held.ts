import type { HeldRequests } from '../../protocol/debugger';
import type { EditorState } from '../../protocol/requests';
import { compose } from '../editor/compose';
import { draftOfMessage } from '../editor/draft-of';
import type { Page } from '../page';
import type { Services } from '../services';
import { debuggingOf } from './timeline';

/** Serves an editor that was opened on a message held at a breakpoint. */
export function handleHeld(
  page: Page,
  services: Services,
  { connectionId, heldId, original: kept }: EditorState,
): void {
  page.handle<HeldRequests>({
    async replaceHeld({ draft, release }) {
      const original = kept && (await services.messages.findKept(kept.keptId));
      if (!original || heldId === undefined) throw new Error('The message is no longer held.');
      const { errors, composed } = await compose(draft, { original });
      if (!composed) throw new Error(Object.values(errors).join(' '));

      // Keep the headers that the form does not show, and the expiration unless it was edited.
      const { id, timestamp, redeliveries, userId, originalDestination, brokerInTime } = original;
      const { timeToLive } = composed;
      const sameExpiry = draft.timeToLive === draftOfMessage(original).timeToLive;
      const expiration = sameExpiry ? original.expiration : timeToLive ? Date.now() + timeToLive : 0;
      const unedited = { id, timestamp, redeliveries, userId, originalDestination, brokerInTime };

      const debugging = debuggingOf(services, connectionId);
      await debugging.editHeld(heldId, { ...composed.message, ...unedited, expiration });
      if (!release) return { level: 'info', text: 'The message is changed, and still held.' };
      await debugging.resolveHeld(heldId, 'release');
      page.panel.dispose();
      return { level: 'info', text: 'The message is changed and released.' };
    },
  });
}
