import { type Command, Option } from 'commander';

const ENVIRONMENT = `
Without --url, --data or --connection, the broker is the embedded one at JMS_URL, or else the editor's.
Logins come from the environment, never from the command line:
  JMS_USER, JMS_PASSWORD, JMS_JOLOKIA_USER, JMS_JOLOKIA_PASSWORD, JMS_TRUST_STORE_PASSWORD, JMS_KEY_STORE_PASSWORD
A saved connection gets a password only if JMS_PASSWORD_FOR names its URL.`;

/** Gives a command the options that make a `Target`. */
export function addConnectOptions(command: Command, { embeddedOnly }: { embeddedOnly?: boolean } = {}): Command {
  command
    .optionsGroup('Broker:')
    .option('--url <url>', 'a broker, as in tcp://localhost:61616')
    .addOption(new Option('--data <dir>', 'the data folder of a running embedded broker').conflicts('url'))
    .addOption(
      new Option('--connection <name>', "one of the workspace's saved connections").conflicts(['url', 'data']),
    );
  if (embeddedOnly) return command;
  return command
    .option('--jolokia <url>', "the broker's Jolokia, as in http://localhost:8161/api/jolokia")
    .option('--trust-store <file>', "certificates to trust in place of the system's: PEM, PKCS#12 or JKS")
    .option('--key-store <file>', 'a client certificate: PEM, PKCS#12 or JKS')
    .option('--key-file <file>', 'the key of a PEM client certificate, if it has its own file')
    .option('--server-name <name>', "the name in the broker's certificate, if it is not the URL's host")
    .addHelpText('after', ENVIRONMENT);
}
