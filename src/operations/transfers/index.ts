export { copyMessages, moveMessages, originOf, retryMessages } from './move';
export { deleteMessages, purgeQueues, type PurgeReport, whyNotRemove } from './remove';
export type { Place, Selected, Selection, TransferOptions, TransferReport } from './report';
