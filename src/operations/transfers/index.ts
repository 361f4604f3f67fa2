export { asFirstSent, originOf } from './dead-letters';
export { copyMessages, moveMessages, resendMessages, retryMessages, whyNotTransfer } from './move';
export { deleteMessages, purgeQueues, type PurgeReport, whyNotRemove } from './remove';
export type { Place, Selected, Selection, TransferOptions, TransferReport } from './report';
