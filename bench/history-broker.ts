// What the scripts that bench/history.ts runs have in common: a broker, with all, some or none of the debugger.
import { join } from 'node:path';
import { classicPolicies } from '../src/broker/config/classic-policies.ts';
import { openBroker } from '../src/broker/core/index.ts';
import { Log } from '../src/broker/log.ts';
import type { Serving } from '../src/broker/servers/connector.ts';
import { Recent } from '../src/broker/services/recent.ts';
import { openStore } from '../src/broker/store/open.ts';
import { systemClock } from '../src/broker/system-clock.ts';
import { Debugger } from '../src/debugger/debugger.ts';
import { HopLog } from '../src/debugger/flows/hop-log.ts';
import { HopRecorder } from '../src/debugger/flows/hop-recorder.ts';
import { History } from '../src/debugger/history/history.ts';
import { Recorder } from '../src/debugger/history/recorder.ts';

/** `mode` is `off`, `history` for only the history and its flows, or `on`. */
export function openBenchBroker(dataFolder: string, mode: string) {
  const broker = openBroker({
    id: 'ID:bench',
    clock: systemClock(),
    store: openStore(dataFolder),
    policyFor: classicPolicies({}),
    onFault: console.error,
  });
  const recent = new Recent(broker);
  const parts = { warn: console.error, savedFile: join(dataFolder, 'saved.json'), lost: { exact: true, losses: [] } };
  if (mode === 'history') {
    broker.listeners.on(new Recorder(broker.clock, new History(broker.clock)).handlers);
    broker.listeners.on(new HopRecorder(broker.clock, new HopLog()).handlers);
  }
  const debug = mode === 'on' ? new Debugger({ broker, recent: (name) => recent.of(name), ...parts }) : undefined;
  const serving: Serving = {
    broker,
    log: new Log(),
    connector: { name: 'openwire', port: 0, protocols: ['OpenWire'] },
  };
  return { broker, debug, serving };
}
