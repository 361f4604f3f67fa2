import { decodeProperties } from '../../jms/properties';
import { JOB_ID } from '../../jms/schedule';
import { formatValue } from '../../jms/values';

/** What a message can be found and linked by, apart from its correlation id and its body. */
export interface Identifiers {
  messageId: string;
  traceId: string | null;
  /** The properties that look like the id of something, each as `name=value`. */
  idProperties: readonly string[];
  /** The id of the scheduled message that this one was made from. */
  jobId: string | null;
  /** Every property as `name=value`, with a NUL before and after each. */
  propertyText: string;
}

type Role = 'trace' | 'id' | 'other';

const MOST_ID_PROPERTIES = 4;
const LONGEST_ID = 200;
const CACHED_NAMES = 1000;
const NONE: readonly string[] = [];

export function identifiersOf(messageId: string, properties: Uint8Array | null): Identifiers {
  const found: Identifiers = { messageId, traceId: null, idProperties: NONE, jobId: null, propertyText: '' };
  if (!properties) return found;
  const entries = [''];
  for (const [name, value] of decodeProperties({ properties })) {
    const text = formatValue(value);
    const entry = `${name}=${text}`;
    entries.push(entry);
    const role = roleOf(name);
    if (name === JOB_ID) found.jobId = text;
    else if (role === 'id') {
      const isId = text.length <= LONGEST_ID && /\d/.test(text);
      if (isId && found.idProperties.length < MOST_ID_PROPERTIES) found.idProperties = [...found.idProperties, entry];
    } else if (role === 'trace') found.traceId ??= traceIdIn(text);
  }
  entries.push('');
  found.propertyText = entries.join('\0');
  return found;
}

const roles = new Map<string, Role>();

function roleOf(name: string): Role {
  let role = roles.get(name);
  if (!role) {
    if (roles.size === CACHED_NAMES) roles.clear();
    roles.set(name, (role = classify(name)));
  }
  return role;
}

function classify(name: string): Role {
  // A JMS property name cannot have a hyphen, so each library spells one in its own way.
  const plain = name.replace(/__dash__|_HYPHEN_|_\$dash\$_|[-_.]/g, '').toLowerCase();
  if (['traceparent', 'b3', 'xb3traceid', 'traceid'].includes(plain)) return 'trace';
  return /(id|key|ref|reference|number)$/.test(plain) && !/(span|type|parent)id$/.test(plain) ? 'id' : 'other';
}

/** Whether an id property names who or where the work is for, as `tenantId` does. Many orders have the same value. */
export function namesOwner(property: string): boolean {
  return OWNER.test(property);
}

/** Whether an id property names one message, as `eventId` does. It changes at every hop of an order. */
export function namesMessage(property: string): boolean {
  return ONE_MESSAGE.test(property);
}

const OWNER =
  /^[^=]*(tenant|customer|client|user|account|session|org|organi[sz]ation|company|merchant|store|shop|site|region|app|application|instance|node|batch)[-_.]?(id|key|ref|reference|number)=/i;
const ONE_MESSAGE =
  /^(id|ce[-_]?id|[^=]*(message|msg|event|command|request|causation|idempotency|dedup|deduplication|dupl|sequence|routing)[-_.]?(id|key|number))=/i;

/** W3C's `00-TRACE-SPAN-01`, B3's `TRACE-SPAN-1-PARENT`, or a trace id alone. */
const TRACE_CONTEXT = /^(?:[\da-f]{2}-(?=[\da-f]{32}-))?([\da-f]{32}|[\da-f]{16})(?:-[\da-f]{16}(?:-.*)?)?$/i;

/** The trace id in a trace context, in lower case. A 64-bit id is the same whether or not it was padded with zeros. */
export function traceIdIn(context: string): string | null {
  const id = TRACE_CONTEXT.exec(context)?.[1]?.toLowerCase();
  if (!id?.startsWith('0000000000000000')) return id ?? null;
  // An id of zeros alone means that there is no trace.
  return /[^0]/.test(id) ? id.slice(16) : null;
}
