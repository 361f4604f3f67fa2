import type { DeadLetterState, ReadingView } from '../../protocol/dead-letters';
import type { Update } from '../shared/host';

export interface PaneProps {
  state: DeadLetterState;
  update: Update<DeadLetterState>;
  reading: ReadingView;
}

export const NAME_HINTS = { property: 'Property name', field: 'customer.country' };
export const BUSY = 'Wait for what is running, or cancel it.';
export const TYPING_MS = 200;
