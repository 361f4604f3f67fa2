import type { DispatchPolicy } from '../core';

/** How ActiveMQ Classic dispatches where no policy entry says otherwise. */
export const CLASSIC_DISPATCH: DispatchPolicy = { prioritized: false };
