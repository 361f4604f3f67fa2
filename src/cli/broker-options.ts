import { type Command, InvalidArgumentError } from 'commander';
import type { BrokerOptions } from '../broker/control/protocol';

export interface BrokerOptionFlags {
  host: string;
  openwirePort: number;
  stompPort: number;
  stomp: boolean;
  deadLetterPrefix?: string;
  deadLetterSuffix?: string;
  diskLimit?: number;
}

/** Gives a command the options that `brokerOptionsOf` reads. */
export function addBrokerOptions(command: Command): Command {
  return command
    .option('--openwire-port <n>', 'OpenWire port; 0 takes a free one', wholeNumber(0, 65_535), 61_616)
    .option('--stomp-port <n>', 'STOMP port; 0 takes a free one', wholeNumber(0, 65_535), 61_613)
    .option('--no-stomp', 'do not listen for STOMP')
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
    login: { userName, password },
    deadLetterPrefix: flags.deadLetterPrefix,
    deadLetterSuffix: flags.deadLetterSuffix,
    diskLimitMiB: flags.diskLimit,
  };
}

function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}
