import type { X509Certificate } from 'node:crypto';
import { type Identity, identityIn, type KeyStore } from '../../../wire/key-stores/store-contents';
import type { ConfigElement } from '../element';
import type { ConfigFiles } from '../config-files';
import { openKeyStore } from '../listening';
import type { Locate } from '../resources';

/** A broker's `<sslContext>`. A store is opened only if a connector needs it. */
export class SslContext {
  private readonly element: ConfigElement | undefined;
  private readonly files: ConfigFiles;
  private readonly locate: Locate;
  private readonly opened = new Map<string, KeyStore>();

  constructor(broker: ConfigElement, files: ConfigFiles, locate: Locate) {
    this.element = broker.child('sslContext')?.child('sslContext');
    this.files = files;
    this.locate = locate;
  }

  /** Undefined if the file names no key store. */
  identity(): Identity | undefined {
    const store = this.open('keyStore');
    const identity = store && identityIn(store);
    if (store && !identity)
      throw this.element!.error('The key store holds no private key with its certificate.', 'keyStore');
    return identity;
  }

  /** Undefined if the file names no trust store. */
  trusted(): X509Certificate[] | undefined {
    const certificates = this.open('trustStore')?.certificates;
    if (certificates?.length === 0) throw this.element!.error('The trust store holds no certificate.', 'trustStore');
    if (certificates)
      this.element!.governsAccess().refuse('Revoked client certificates would be accepted here.', 'crlPath');
    return certificates;
  }

  /** Call it after the last connector has been read. */
  judgeUnused(): void {
    const { element, opened } = this;
    if (!element) return;
    const algorithms = ['keyStoreAlgorithm', 'trustStoreAlgorithm', 'secureRandomAlgorithm', 'provider', 'protocol'];
    element.noEffect("It chooses among Java's own implementations.", ...algorithms);
    element.noEffect("A store's content tells its type.", 'keyStoreType', 'trustStoreType');
    if (!opened.has('keyStore')) {
      element.noEffect('No connector uses it.', 'keyStore', 'keyStorePassword', 'keyStoreKeyPassword');
    }
    if (!opened.has('trustStore')) {
      element.noEffect('No connector asks clients for a certificate.', 'trustStore', 'trustStorePassword', 'crlPath');
    }
  }

  private open(attribute: 'keyStore' | 'trustStore'): KeyStore | undefined {
    const { element, opened } = this;
    const resource = element?.string(attribute);
    if (!element || !resource || opened.has(attribute)) return opened.get(attribute);
    const file = this.locate(resource);
    if (!file) throw element.error(`${attribute} must be a file on this machine.`, attribute);
    const password = element.string(`${attribute}Password`);
    const keyPassword = attribute === 'keyStore' ? element.string('keyStoreKeyPassword') : undefined;
    const { position } = element.attributes.get(attribute)!;
    return opened.set(attribute, openKeyStore(this.files, file, position, password, keyPassword)).get(attribute);
  }
}
