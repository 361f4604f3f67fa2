import type { PROPERTY_TYPES } from './values';

/** A named part of a message. A `field` is a JSONPath into a JSON body, or an entry of a map body. */
export interface MessagePart {
  kind: 'property' | 'field';
  name: string;
}

/** One change to a part of each message of a group. */
export interface Patch extends MessagePart {
  /** `keep` sets `value` with the type that the part has in each message. A type's name sets it with that type. */
  as: 'keep' | 'remove' | 'json' | (typeof PROPERTY_TYPES)[number];
  value: string;
}

/** What a patch did to one value. Undefined stands for a value that is absent. */
export interface PatchChange {
  name: string;
  before: string | undefined;
  after: string | undefined;
}
