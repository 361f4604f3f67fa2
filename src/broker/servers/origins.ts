import { StartError } from '../start-error';
import { isLoopbackHost } from '../../system/loopback';

/**
 * Returns the test for a WebSocket request's `Origin`. Any page that the user visits can open a WebSocket to loopback,
 * and only this header tells the broker whose page it is. Throws a StartError if an entry is not an origin.
 */
export function originCheck(allowed: string[]): (origin: string | undefined) => boolean {
  const origins = new Set(allowed.map(allowedOrigin));
  // Browsers always send the header. A program that does not could as well connect over TCP.
  return (origin) => origin === undefined || origins.has(origin.toLowerCase()) || isLoopbackHostOrigin(origin);
}

/**
 * The name is never resolved, nor compared with `Host`: a foreign name that resolves to loopback is DNS rebinding.
 * `null` is not loopback either, since any site can send it from a sandboxed frame.
 */
function isLoopbackHostOrigin(origin: string): boolean {
  const url = URL.parse(origin);
  if (!url || !['http:', 'https:', 'ws:', 'wss:'].includes(url.protocol)) return false;
  // Browsers resolve the names below localhost themselves, always to loopback.
  return isLoopbackHost(url.hostname.replace(/^\[|\]$/g, '')) || url.hostname.endsWith('.localhost');
}

function allowedOrigin(text: string): string {
  // Browsers name a page that was opened from a file in one of these two ways.
  if (text === 'null' || text === 'file://') return text;
  const url = URL.parse(text);
  if (url?.host && !url.host.includes('*')) return `${url.protocol}//${url.host}`.toLowerCase();
  throw new StartError(
    'other',
    `"${text}" is not an origin. Write it as in https://app.example.com, with no wildcard.`,
  );
}
