import type { DispatchPolicy } from '../../jms/dispatch-policy';

/** How the broker dispatches without a configuration file: as ActiveMQ Classic does, but without its page sizes. */
export const CLASSIC_DISPATCH: DispatchPolicy = {
  prioritized: [],
  prefetch: {},
  allExclusive: false,
  roundRobin: true,
  alwaysRetroactive: false,
  pageSize: undefined,
  browseLimit: undefined,
  pendingLimit: undefined,
};
