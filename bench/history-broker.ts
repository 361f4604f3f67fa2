// What the scripts that bench/history.ts runs have in common: a broker, with or without the debugger.
import { join } from 'node:path';
import { classicPolicies } from '../src/broker/config/classic-policies.ts';
import { openBroker } from '../src/broker/core/index.ts';
import { Log } from '../src/broker/log.ts';
import type { Serving } from '../src/broker/servers/connector.ts';
import { Recent } from '../src/broker/services/recent.ts';
import { openStore } from '../src/broker/store/open.ts';
import { systemClock } from '../src/broker/system-clock.ts';
import { Debugger } from '../src/debugger/debugger.ts';

export function openBenchBroker(dataFolder: string, debugging: boolean) {
  const broker = openBroker({
    id: 'ID:bench',
    clock: systemClock(),
    store: openStore(dataFolder),
    policyFor: classicPolicies({}),
    onFault: console.error,
  });
  const recent = new Recent(broker);
  const parts = { warn: console.error, savedFile: join(dataFolder, 'saved.json'), lost: { exact: true, losses: [] } };
  const debug = debugging ? new Debugger({ broker, recent: (name) => recent.of(name), ...parts }) : undefined;
  const serving: Serving = {
    broker,
    log: new Log(),
    connector: { name: 'openwire', port: 0, protocols: ['OpenWire'] },
  };
  return { broker, debug, serving };
}
