import { OWN_CONNECTION_PREFIX } from '../../jms/overview';

// Generated ids are long and differ only here and there. The whole id belongs in a tooltip.

/** What the Java client makes up: ID:<host>-<port>-<time>-<factory>:<connection>. */
const GENERATED_CLIENT_ID = /^ID:.*-(\d+)-\d{13}-(\d+:\d+)$/;

export function shortClientId(clientId: string): string {
  if (clientId.startsWith(OWN_CONNECTION_PREFIX)) return 'by hand';
  return clientId.replace(GENERATED_CLIENT_ID, 'client $1-$2');
}

/** Shortens the message ids and generated client ids in a sentence. */
export function withShortIds(text: string): string {
  return text.replace(/\bID:\S*\d/g, (id) =>
    /(:-?\d+){4}$/.test(id) ? id.replace(/.*:/, 'ID:…:') : shortClientId(id),
  );
}
