import path from 'node:path';
import { Recent } from '../../../src/broker/services/recent.ts';
import { Debugger } from '../../../src/debugger/debugger.ts';

/** Attaches a debugger to a rig's broker. `recent` is the one that it reads. */
export function attachDebugger({ broker, folder }, warn: (text: string) => void = () => {}, crash?: () => void) {
  const kept = new Recent(broker);
  const recent = (destination) => kept.of(destination);
  const savedFile = path.join(folder, 'saved.json');
  return { debug: new Debugger({ broker, recent, warn, crash, savedFile, lost: { exact: true, losses: [] } }), recent };
}
