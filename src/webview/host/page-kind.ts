import type { Page } from './page';
import type { Services } from './services';

/** How the host opens and serves one kind of page. */
export interface PageKind<State> {
  /** Pages with the same identity share one tab. */
  identity(state: State): string | undefined;
  /** The id of the message that the host keeps for a page in this state. */
  keptId(state: State): string | undefined;
  host(page: Page, services: Services, state: State): void;
}
