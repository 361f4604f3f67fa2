import type { DeadLetterState } from '../../protocol/dead-letters';
import type { PageKind } from '../page-kind';

export const deadLetterPage: PageKind<DeadLetterState> = {
  identity: ({ connectionId }) => `dead-letters ${connectionId}`,
  keptId: () => undefined,
  host: (page, _services, { connectionId }) => page.setTitle(connectionId),
};
