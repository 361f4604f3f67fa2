import type { FlowRequests, FlowState } from '../../protocol/flow';
import { handleMessages } from '../message/requests';
import type { PageKind } from '../page-kind';
import { debuggingOf } from './timeline';

export const flowPage: PageKind<FlowState> = {
  identity: ({ connectionId }) => `flow ${connectionId}`,
  keptId: () => undefined,
  host(page, services, { connectionId }) {
    page.own(page.panel.onDidChangeViewState(() => page.emit('flowVisible', page.panel.visible)));
    handleMessages(page, services);
    page.handle<FlowRequests>({ flow: (request) => debuggingOf(services, connectionId).flow(request) });
  },
};
