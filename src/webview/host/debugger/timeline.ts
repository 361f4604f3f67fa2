import * as vscode from 'vscode';
import type { Debugging } from '../../../bridge/debugging';
import type { Disposable } from '../../../bridge/events';
import type { TimelineRequests, TimelineState } from '../../protocol/debugger';
import type { Params } from '../../protocol/channel';
import { handleMessages } from '../message/requests';
import type { Page } from '../page';
import { connectionOf, type Services } from '../services';

const PAGE_EVENTS = 1000;

export function debuggingOf({ connections }: Services, connectionId: string): Debugging {
  const { debugging, name } = connectionOf(connections, connectionId);
  if (!debugging) throw new Error(`${name} keeps no history.`);
  return debugging;
}

export function hostTimeline(page: Page, services: Services, { connectionId }: TimelineState): void {
  const debugging = debuggingOf(services, connectionId);
  let wanted: Params<'followTimeline'> = { filter: null, ticket: 0 };
  let following: Disposable[] = [];
  let knownNames: number | undefined;
  const stop = (): void => following.splice(0).forEach((each) => each.dispose());

  /** A hidden tab costs the broker nothing, and catches up when it is shown. */
  const follow = (): void => {
    stop();
    if (!page.panel.visible) return;
    const { filter, ticket } = wanted;
    following = [
      debugging.follow(({ findings, namesVersion }) => {
        page.emit('findings', findings);
        if (namesVersion !== knownNames) page.emit('renamed', null);
        knownNames = namesVersion;
      }),
    ];
    if (!filter) return;
    following.push(
      debugging.followTimeline(filter, PAGE_EVENTS, (next) => page.emit('timeline', { ticket, page: next })),
    );
  };
  page.own({ dispose: stop }, page.panel.onDidChangeViewState(follow));

  handleMessages(page, services);
  page.handle<TimelineRequests>({
    followTimeline(params) {
      wanted = params;
      follow();
    },
    earlierEvents: (params) => debugging.timeline({ ...params, limit: PAGE_EVENTS }),
    history: ({ messageId }) => debugging.history(messageId),
    dismissFinding: ({ id }) => debugging.dismissFinding(id),
    async explainBacklog({ source, messageId }) {
      await vscode.commands.executeCommand('jms.whyWaiting', {
        connection: connectionOf(services.connections, connectionId),
        source,
        messageId,
      });
    },
  });
}
