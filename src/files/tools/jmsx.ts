import type { HeaderKey } from '../fields';

/** Java tools list these among a message's properties, as the Java client does, but they travel as headers. */
export const JMSX_HEADERS: ReadonlyMap<string, HeaderKey> = new Map([
  ['JMSXGroupID', 'groupId'],
  ['JMSXGroupSeq', 'groupSequence'],
  ['JMSXUserID', 'userId'],
]);
