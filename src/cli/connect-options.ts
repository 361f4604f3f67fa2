import { type Command, Option } from 'commander';
import type { TlsSettings } from '../bridge/tls/options';

export interface ConnectOptions extends TlsSettings {
  url?: string;
  data?: string;
  jolokia?: string;
}

const ENVIRONMENT = `
Logins come from the environment, never from the command line:
  JMS_USER, JMS_PASSWORD, JMS_JOLOKIA_USER, JMS_JOLOKIA_PASSWORD, JMS_TRUST_STORE_PASSWORD, JMS_KEY_STORE_PASSWORD`;

/** Gives a command the options that `withConnection` reads. */
export function addConnectOptions(command: Command): Command {
  return command
    .option('--url <url>', 'a broker, as in tcp://localhost:61616 (default: the embedded broker)')
    .addOption(new Option('--data <dir>', 'the data folder of a running embedded broker').conflicts('url'))
    .option('--jolokia <url>', "the broker's Jolokia, as in http://localhost:8161/api/jolokia")
    .option('--trust-store <file>', "certificates to trust in place of the system's: PEM, PKCS#12 or JKS")
    .option('--key-store <file>', 'a client certificate: PEM, PKCS#12 or JKS')
    .option('--key-file <file>', 'the key of a PEM client certificate, if it has its own file')
    .option('--server-name <name>', "the name in the broker's certificate, if it is not the URL's host")
    .addHelpText('after', ENVIRONMENT);
}
