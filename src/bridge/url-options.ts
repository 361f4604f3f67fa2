import type { TlsPasswords, TlsSettings } from './tls/options';

// The options of a broker URL, in ActiveMQ's and Artemis's spellings. Most only tune the Java client and are dropped.
// One that asks for security is applied, or the URL is refused.

export interface Security {
  /** Set when an option such as `sslEnabled=true` turns TLS on. */
  wantsTls: boolean;
  /** The name of an option that configures TLS, and so must not stand beside an address without TLS. */
  tlsOption?: string;
  tlsSettings?: TlsSettings;
  storePasswords?: TlsPasswords;
}

// These match a name in lower case and without - or _, after any prefix such as `nested.` or `transport.`.
const TLS_SWITCH = /(^|\.)((use|enable|require|force|start)?(ssl|tls)(\.?(enabled?|required|mode))?|secure|encrypt)$/;
const ABOUT_SECURITY =
  /(^|\.)(ssl|tls|sni|crl|sasl)|(ssl|tls)(context|parameters)?$|(trust|key)\.?(store|manager)|cipher|certificate|clientauth|verifyhost|enabledprotocols|socksenabled/;
/** Options that all our TLS connections already satisfy. A store's type is read from its content. */
const MET_BY_ANY_TLS =
  /(^|\.)(verifyhost(name)?|(need|want)clientauth|(trust|key)store\.?(type|provider)|ssl(provider|autoreload)|forcesslparameters|usedefaultsslcontext)$/;
const SETTINGS: [keyof TlsSettings, RegExp][] = [
  ['trustStore', /(^|\.)truststore(path)?$/],
  ['keyStore', /(^|\.)keystore(path)?$/],
  ['serverName', /(^|\.)snihost$/],
];
const STORE_PASSWORDS: [keyof TlsPasswords, RegExp][] = [
  ['trustStorePassword', /(^|\.)truststorepassword$/],
  ['keyStorePassword', /(^|\.)keystore(key)?password$/],
];
const TLS_WORD = /^((sasl_)?ssl|tls|https|wss|secured?|security|encrypt(ed|ion)?)$/i;
/** The values of these are the user's own text. */
const FREE_TEXT = /(^|\.)(user(name)?|password|clientid(prefix)?)$/;
const OFF = /^(false|no|off|0|disabled?)$/i;

/** A password may hold ; and #, so these end a value only before another option. */
const VALUE = String.raw`.*?(?=&|[;#]\s*[\w.-]+\s*=|$)`;
/** Finds `name=value` even inside another option's value, and after a separator `name`, `name:value` or `name value`. */
const OPTION = new RegExp(
  String.raw`(?<![\w.=%-])([\w.-]+)(?=\s*=(${VALUE}))|(?<=[?&;#]\s*)([\w.-]+)(?=(?:[:\s]+(\w+))?\s*(?:[&;#]|$))`,
  'gs',
);

const normalized = (name: string): string => name.toLowerCase().replace(/[-_]/g, '');

export function isSecurityOption(name: string): boolean {
  return TLS_SWITCH.test(normalized(name)) || ABOUT_SECURITY.test(normalized(name));
}

/** Whether a word of the name suggests encryption. Whole words count, since `addressList` has the letters of SSL. */
export function suggestsTls(name: string): boolean {
  return name.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])|(?=[A-Z][a-z])/).some((word) => TLS_WORD.test(word));
}

/** `texts` are what follows each address of a URL, and its list. Throws for an option that cannot be applied. */
export function securityIn(texts: string[]): Security {
  // Names and separators may be percent-encoded too. Values come from the text as written, which is read first.
  const decoded = texts.map((text) => text.replace(/%[0-7][\da-f]/gi, decodeURIComponent));
  const security: Security = { wantsTls: false };
  for (const match of [...texts, ...decoded].flatMap((text) => [...text.matchAll(OPTION)])) {
    const written = match[1] ?? match[3]!;
    const [name, value] = [normalized(written), percentDecoded(match[2]?.trim() ?? match[4] ?? 'true')];
    const setting = SETTINGS.find(([, pattern]) => pattern.test(name))?.[0];
    const password = STORE_PASSWORDS.find(([, pattern]) => pattern.test(name))?.[0];
    if (!password && OFF.test(value)) continue;
    if (!isSecurityOption(name)) {
      // An option that we do not know may still ask for encryption, so it must not stand beside a plain address.
      if (suggestsTls(written) || (TLS_WORD.test(value) && !FREE_TEXT.test(name))) security.tlsOption ??= written;
      continue;
    }
    if (TLS_SWITCH.test(name)) {
      security.wantsTls = true;
      continue;
    }
    if (!value) continue;
    security.tlsOption ??= written;
    if (setting) (security.tlsSettings ??= {})[setting] ??= value;
    else if (password) (security.storePasswords ??= {})[password] ??= value;
    else if (!MET_BY_ANY_TLS.test(name) && !allowsOurTlsVersions(name, value)) {
      throw new Error(`JMS Workbench cannot apply the option ${written}. Remove it to connect without it.`);
    }
  }
  return security;
}

/** Node.js negotiates TLS 1.2 or newer. */
function allowsOurTlsVersions(name: string, value: string): boolean {
  return name.endsWith('enabledprotocols') && /TLSv1\.2/i.test(value);
}

export function loginIn(options: string): { userName?: string; password?: string } {
  const option = (name: string): string | undefined => {
    const value = new RegExp(String.raw`(?:^|[&;#])\s*(?:jms\.)?${name}=(${VALUE})`, 'i').exec(options)?.[1];
    return value && percentDecoded(value.trim());
  };
  return { userName: option('user(?:name)?'), password: option('password') };
}

/**
 * Removes the passwords from a URL that cannot be parsed, for display. Other options stay, since one may ask for TLS.
 */
export function withoutPasswords(url: string): string {
  return url
    .replace(
      new RegExp(
        String.raw`(?<=[?&;#])\s*[\w.-]*(pass|pwd|secret|token|credential|key(?![\w.-]))[\w.-]*\s*=${VALUE}[&;#]?`,
        'gis',
      ),
      '',
    )
    .replace(/\/\/(?:(?!:\/\/).)*@/gs, '//')
    .replace(/[?&;#]$/, '');
}

/** A percent sign that starts no valid escape is kept as it is. */
export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
