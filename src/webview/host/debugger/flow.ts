import type { FlowState } from '../../protocol/flow';
import type { PageKind } from '../page-kind';

export const flowPage: PageKind<FlowState> = {
  identity: ({ connectionId }) => `flow ${connectionId}`,
  keptId: () => undefined,
  host: (page, _services, { connectionId }) => page.setTitle(connectionId),
};
