export { asFirstSent, describeCause, describeOrigin, originOf } from './dead-letters';
export { copyMessages, moveMessages, resendMessages, retryMessages, whyNotTransfer } from './move';
export { countForPurge, type CountedSource, purgeSources, type PurgeReport } from './purge';
export { deleteMessages, whyNotRemove } from './remove';
export { describeReasons, NAMED_IDS } from './report';
export { describeRetry, planRetry, type RetryPlan } from './retry-plan';
export type { Place, Selected, Selection, TransferOptions, TransferReport } from './report';
