import { isLoopbackHost } from '../system/loopback';
import type { Address, Endpoint } from './endpoint';
import { isSecurityOption, loginIn, percentDecoded, type Security, securityIn } from './url-options';

export interface BrokerUrl
  extends Pick<Endpoint, 'protocol' | 'addresses'>, Pick<Security, 'tlsSettings' | 'storePasswords'> {
  /** The URL in its plain form, without login or options, which may be stored and shown. */
  url: string;
  /** The login that was written inside the URL, which is stored separately. */
  userName?: string;
  password?: string;
}

/** One address of a URL. */
interface Member extends Pick<BrokerUrl, 'userName' | 'password'> {
  scheme: string;
  /** An IPv6 address has its brackets. */
  host: string;
  port: number;
  path: string;
  options: string;
}

interface Transport {
  protocol: Endpoint['protocol'];
  /** The scheme of the same transport over TLS. A TLS scheme names itself. */
  withTls: string;
  port: number;
}

const TRANSPORTS = new Map<string, Transport>([
  ['tcp', { protocol: 'openwire', withTls: 'ssl', port: 61616 }],
  ['ssl', { protocol: 'openwire', withTls: 'ssl', port: 61617 }],
  ['stomp', { protocol: 'stomp', withTls: 'stomp+ssl', port: 61613 }],
  ['stomp+ssl', { protocol: 'stomp', withTls: 'stomp+ssl', port: 61612 }],
  ['ws', { protocol: 'stomp', withTls: 'wss', port: 80 }],
  ['wss', { protocol: 'stomp', withTls: 'wss', port: 443 }],
]);

const USE = 'Use tcp://, ssl://, stomp://, stomp+ssl://, ws://, wss:// or failover:(…).';
const MAX_LENGTH = 4096;
const HOST_AND_REST = /^(\[[\da-f:.]+\]|[\p{L}\d._-]+)\s*(?::\s*(\d+))?\s*(\/[^?;#@\s]*)?\s*(?:[?;#](.*))?$/iu;
/** The only options that may have an @ in their value. */
const FREE_TEXT_OPTION = /(user(name)?|password|clientID|store(path)?)=[^&]*/gi;

/** Reads a URL as it stands in Java code, in activemq.xml or in a properties file. No error repeats a password. */
export function parseBrokerUrl(text: string): BrokerUrl {
  if (text.length > MAX_LENGTH) throw new Error(`A broker URL may have ${MAX_LENGTH} characters at most.`);
  const cleaned = text
    .trim()
    .replace(/^(["'`])(.*)\1[;,]?$/, '$2')
    .replace(/\\([:=])/g, '$1')
    .replaceAll('&amp;', '&')
    .trim();
  if (!cleaned) throw new Error('Enter a broker URL, such as tcp://localhost:61616.');
  const placeholder = /\$\{[\w.-]+/.exec(cleaned);
  if (placeholder) throw new Error(`Replace ${placeholder[0]}} with its value.`);

  const list = cleaned.replace(/^failover\s*:\s*(\/\/)?\s*/i, '');
  const [, inner = list, options = ''] = /^\((.*?)\)\s*(?:[?;#](.*))?$/s.exec(list) ?? [];
  if (inner.startsWith('(')) throw new Error('The list of addresses lacks its closing parenthesis.');
  const members = inner.split(/[,#](?=\s*[a-z+]+\s*:\/\/)/i).map((member) => parseMember(member.trim()));
  const { protocol } = transportOf(members[0]!.scheme);
  if (members.some(({ scheme }) => transportOf(scheme).protocol !== protocol)) {
    throw new Error('The addresses of one URL must be all OpenWire or all STOMP.');
  }

  // An option counts for every address, wherever it stands: they all get the same password.
  const { wantsTls, tlsOption, tlsSettings, storePasswords } = securityIn([
    ...members.map((member) => `${member.path}?${member.options}`),
    `?${options}`,
  ]);
  if (wantsTls) for (const member of members) member.scheme = transportOf(member.scheme).withTls;
  const plain = members.find(({ scheme }) => !isSecure(scheme))?.scheme;
  if (tlsOption && plain) {
    const remedy = `Use ${transportOf(plain).withTls}://, or remove the option.`;
    throw new Error(`The option ${tlsOption} is for TLS, but ${plain}:// is not encrypted. ${remedy}`);
  }

  const urls = members.map(urlOf);
  const logins = [...members, loginIn(options)];
  return {
    url: urls.length > 1 ? `failover:(${urls.join(',')})` : urls[0]!,
    protocol,
    addresses: members.map(addressOf),
    userName: logins.find((login) => login.userName)?.userName,
    password: logins.find((login) => login.password)?.password,
    tlsSettings,
    storePasswords,
  };
}

function urlOf({ scheme, host, port, path }: Member): string {
  return `${scheme}://${host}:${port}${isWebSocket(scheme) && path !== '/' ? path : ''}`;
}

function addressOf({ scheme, host, port, path }: Member): Address {
  const address = { host: host.replace(/^\[|\]$/g, ''), port, secure: isSecure(scheme) };
  return isWebSocket(scheme) ? { ...address, webSocketPath: path } : address;
}

function parseMember(text: string): Member {
  const [, written, rest = text] = /^([a-z+]+)\s*:\/\/\s*(.*)$/is.exec(text) ?? [];
  const { userInfo, parts } = splitAuthority(rest);
  const scheme = written ? schemeOf(written) : parts?.[2] === '61613' ? 'stomp' : 'tcp';
  if (!parts) throw new Error(`A broker URL names a host and a port, as in ${scheme}://localhost:${portOf(scheme)}.`);
  const [, writtenHost = '', writtenPort, path = '/', options = ''] = parts;

  const port = Number(writtenPort ?? portOf(scheme));
  if (port < 1 || port > 65_535) throw new Error('A port is a number from 1 to 65535.');
  // activemq.xml names the wildcard address that a broker listens on. A local client reaches that through loopback.
  const host = writtenHost
    .toLowerCase()
    .replace(/^0\.0\.0\.0$/, '127.0.0.1')
    .replace('[::]', '[::1]');

  if (
    percentDecoded(userInfo)
      .match(/(?<=[?&;#]\s*)[\w.-]+(?=\s*=)/g)
      ?.some(isSecurityOption)
  ) {
    throw new Error('An @ makes the options of this URL read as a password. Write it as %40.');
  }
  const [user, ...password] = userInfo.split(':');
  const login = loginIn(options);
  return {
    scheme,
    host,
    port,
    path,
    options,
    userName: percentDecoded(user ?? '') || login.userName,
    password: percentDecoded(password.join(':')) || login.password,
  };
}

/** People paste passwords unescaped, so the host starts after the first @ that leaves a valid rest. */
function splitAuthority(text: string): { userInfo: string; parts: RegExpExecArray | null } {
  let start = 0;
  for (;;) {
    const parts = HOST_AND_REST.exec(text.slice(start));
    const at = text.indexOf('@', start);
    const fits = parts && !parts[4]?.replace(FREE_TEXT_OPTION, '').includes('@');
    if (fits || at < 0) return { userInfo: text.slice(0, Math.max(start - 1, 0)), parts };
    start = at + 1;
  }
}

/** `nio` and `auto` choose how a broker listens; to a client they are plain OpenWire or STOMP. */
function schemeOf(written: string): string {
  const name = written.toLowerCase();
  const words = name.split('+').filter((word) => word !== 'nio' && word !== 'auto');
  const scheme = words.join('+') || 'tcp';
  if (TRANSPORTS.has(scheme)) return scheme;
  if (name === 'vm') throw new Error(`vm:// is a broker inside a Java program, which no other can reach. ${USE}`);
  if (name.startsWith('http')) throw new Error(`${name}:// is the web console or Jolokia, not the broker. ${USE}`);
  throw new Error(`${name}:// is not supported. ${USE}`);
}

const transportOf = (scheme: string): Transport => TRANSPORTS.get(scheme)!;
const portOf = (scheme: string): number => transportOf(scheme).port;
const isSecure = (scheme: string): boolean => transportOf(scheme).withTls === scheme;
const isWebSocket = (scheme: string): boolean => scheme.startsWith('ws');

export function isLoopback({ host }: Pick<Address, 'host'>): boolean {
  return isLoopbackHost(host);
}
