import { parseBrokerUrl } from '../broker-url';
import type { Endpoint } from '../endpoint';
import type { JolokiaEndpoint } from '../management/jolokia/client';
import { tlsOptions, type TlsPasswords, type TlsSettings } from '../tls/options';
import { percentDecoded, securityIn } from '../url-options';

/** An external connection as the settings hold it. It has no secret in it. */
export interface Profile {
  name: string;
  url: string;
  user?: string;
  readOnly?: boolean;
  tls?: TlsSettings;
  jolokia?: { url: string; user?: string };
}

export interface Passwords extends TlsPasswords {
  password?: string;
  jolokiaPassword?: string;
}

export interface Endpoints {
  endpoint: Endpoint;
  jolokia: JolokiaEndpoint | undefined;
}

/**
 * Moves the login and the stores that are written in a profile's broker URL to their own fields, and its passwords out.
 * A TLS field that is already set stays, since the URL's path is often one that only the application can open.
 */
export function withPlainUrl(profile: Profile): { profile: Profile; passwords: Passwords } {
  const { url, userName, password, tlsSettings: tls, storePasswords } = parseBrokerUrl(profile.url);
  const ownTls = Object.fromEntries(Object.entries(profile.tls ?? {}).filter(([, value]) => value));
  return {
    profile: { ...profile, url, user: userName ?? profile.user, tls: tls ? { ...tls, ...ownTls } : profile.tls },
    passwords: { ...storePasswords, ...(password && { password }) },
  };
}

export function usesTls({ url, jolokia }: Profile): boolean {
  return parseBrokerUrl(url).addresses.some(({ secure }) => secure) || jolokia?.url.startsWith('https:') === true;
}

/**
 * Whether the profile may be served by an embedded broker's control socket, if its URL is that broker's. Whoever names
 * STOMP or Jolokia wants that used, and a failover list may lead to another broker first.
 */
export function mayUseControlSocket({ url, jolokia }: Profile): boolean {
  const { protocol, addresses } = parseBrokerUrl(url);
  return protocol === 'openwire' && !jolokia && addresses.length === 1;
}

/** Whoever names a trust store, client certificate or server name expects TLS, and must not get a plain connection. */
export function checkTlsIsUsed(profile: Profile): void {
  if (usesTls(profile) || !Object.values(profile.tls ?? {}).some(Boolean)) return;
  throw new Error(
    `TLS options are set, but ${profile.url} is not encrypted. Use ssl://, stomp+ssl:// or wss://, or remove them.`,
  );
}

/** Reads the key stores afresh, so a renewed certificate counts from the next connect. */
export async function endpointsOf(profile: Profile, passwords: Passwords): Promise<Endpoints> {
  const { protocol, addresses } = parseBrokerUrl(profile.url);
  const { tls = {}, jolokia } = profile;
  const endpoint: Endpoint = {
    protocol,
    addresses,
    login: profile.user ? { userName: profile.user, password: passwords.password ?? '' } : undefined,
    tls: addresses.some(({ secure }) => secure) ? await tlsOptions(tls, passwords) : undefined,
  };
  if (!jolokia) return { endpoint, jolokia };

  const { url } = parseJolokiaUrl(jolokia.url);
  // The expected server name is that of the broker's host, so it does not apply to a Jolokia on another host.
  const sameHost = addresses.some(({ host }) => new URL(url).hostname.replace(/^\[|\]$/g, '') === host);
  const settings = { ...tls, serverName: sameHost ? tls.serverName : undefined };
  return {
    endpoint,
    jolokia: {
      url,
      login: jolokia.user ? { userName: jolokia.user, password: passwords.jolokiaPassword } : undefined,
      tls: url.startsWith('https:') ? await tlsOptions(settings, passwords) : undefined,
    },
  };
}

/** Takes the address of Jolokia, or of any page of the web console that serves it. */
export function parseJolokiaUrl(text: string): { url: string; userName?: string; password?: string } {
  const url = URL.parse(text.trim());
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Error('A Jolokia URL looks like http://localhost:8161/api/jolokia.');
  }
  const { wantsTls, tlsOption } = securityIn([url.search + url.hash]);
  if (wantsTls && url.protocol === 'http:') throw new Error('The Jolokia URL asks for TLS. Start it with https://.');
  if (tlsOption)
    throw new Error(`A Jolokia URL cannot have the option ${tlsOption}. The connection's TLS fields apply.`);
  const path = url.pathname.replace(/\/+$/, '').replace(/^$|\/admin(\/\w+\.jsp)?$|^\/index\.html$/, '/api/jolokia');
  return {
    url: url.origin + path,
    userName: percentDecoded(url.username) || undefined,
    password: percentDecoded(url.password) || undefined,
  };
}
