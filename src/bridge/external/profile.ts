import { parseBrokerUrl, percentDecoded } from '../broker-url';
import type { Endpoint } from '../endpoint';
import type { JolokiaEndpoint } from '../management/jolokia/client';
import { tlsOptions, type TlsPasswords, type TlsSettings } from '../tls/options';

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

/** Reads the key stores afresh, so a renewed certificate counts from the next connect. */
export async function endpointsOf(profile: Profile, passwords: Passwords): Promise<Endpoints> {
  const { protocol, addresses } = parseBrokerUrl(profile.url);
  const { tls = {}, jolokia } = profile;
  const login = (userName: string | undefined, password = ''): Endpoint['login'] =>
    userName ? { userName, password } : undefined;
  const endpoint: Endpoint = {
    protocol,
    addresses,
    login: login(profile.user, passwords.password),
    tls: addresses.some(({ secure }) => secure) ? await tlsOptions(tls, passwords) : undefined,
  };
  if (!jolokia) return { endpoint, jolokia };

  const { url } = parseJolokiaUrl(jolokia.url);
  // The expected name stands for the broker's host, and says nothing about another.
  const sameHost = addresses.some(({ host }) => new URL(url).hostname.replace(/^\[|\]$/g, '') === host);
  const settings = { ...tls, serverName: sameHost ? tls.serverName : undefined };
  return {
    endpoint,
    jolokia: {
      url,
      login: login(jolokia.user, passwords.jolokiaPassword),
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
  const path = url.pathname.replace(/\/+$/, '').replace(/^$|\/admin(\/\w+\.jsp)?$|^\/index\.html$/, '/api/jolokia');
  return {
    url: url.origin + path,
    userName: percentDecoded(url.username) || undefined,
    password: percentDecoded(url.password) || undefined,
  };
}
