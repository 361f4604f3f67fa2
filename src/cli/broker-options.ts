import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { certificateFolder } from '../bridge/embedded/certificate-folder';
import type { BrokerOptions } from '../broker/control/protocol';

export interface BrokerOptionFlags {
  host: string;
  config?: string;
  like?: BrokerOptions['like'];
  define?: Record<string, string>;
  openwirePort?: number;
  stompPort?: number;
  wsPort?: number;
  tlsPort?: number;
  allowOrigin?: string[];
  stomp: boolean;
  deadLetterPrefix?: string;
  deadLetterSuffix?: string;
  diskLimit?: number;
}

/** Gives a command the options that `brokerOptionsOf` reads. */
export function addBrokerOptions(command: Command): Command {
  const port = wholeNumber(0, 65_535);
  return command
    .option('--config <file>', 'behave as this activemq.xml or broker.xml says')
    .option('--define <name=value>', 'a value for ${name} in that file; may be repeated', addDefine)
    .addOption(
      new Option(
        '--like <broker>',
        "behave like this broker for every client (default: like each client's own)",
      ).choices(['classic', 'artemis']),
    )
    .option('--openwire-port <n>', "OpenWire port; 0 takes a free one (default: the file's, or 61616)", port)
    .option('--stomp-port <n>', "STOMP port; 0 takes a free one (default: the file's, or 61613)", port)
    .option('--no-stomp', 'do not listen for STOMP')
    .option('--ws-port <n>', 'also serve STOMP over WebSocket on this port', port)
    .option('--allow-origin <origin>', 'let pages from this origin open a WebSocket; may be repeated', addOrigin)
    .option('--tls-port <n>', 'also serve OpenWire, Core and STOMP over TLS, with a development certificate', port)
    .option('--host <address>', 'address to listen on; beyond loopback needs JMS_USER and JMS_PASSWORD', '127.0.0.1')
    .option('--dead-letter-prefix <text>', 'give each queue its own dead-letter queue, as in DLQ.orders')
    .option('--dead-letter-suffix <text>', 'the same, as in orders.DLQ')
    .option('--disk-limit <MiB>', 'refuse sends beyond this much on disk (default: 10240)', wholeNumber(1, 2 ** 30));
}

export function brokerOptionsOf(flags: BrokerOptionFlags, dataFolder: string): BrokerOptions {
  const { JMS_USER: userName = '', JMS_PASSWORD: password = '' } = process.env;
  return {
    dataFolder,
    host: flags.host,
    openWirePort: flags.openwirePort,
    stompPort: flags.stomp ? flags.stompPort : null,
    wsPort: flags.wsPort,
    tlsPort: flags.tlsPort,
    certificateFolder: certificateFolder(),
    allowedOrigins: flags.allowOrigin,
    config: flags.config === undefined ? undefined : { file: resolve(flags.config), defines: flags.define ?? {} },
    like: flags.like,
    login: { userName, password },
    deadLetterPrefix: flags.deadLetterPrefix,
    deadLetterSuffix: flags.deadLetterSuffix,
    diskLimitMiB: flags.diskLimit,
  };
}

/** The parser of `--define NAME=VALUE`. A later value for a name wins. */
export function addDefine(text: string, defines: Record<string, string> = {}): Record<string, string> {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('It must be NAME=VALUE.');
  return { ...defines, [text.slice(0, at)]: text.slice(at + 1) };
}

function addOrigin(text: string, origins: string[] = []): string[] {
  return [...origins, text];
}

function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}
