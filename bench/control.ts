import { buildSync } from 'esbuild';
import { createRequire } from 'node:module';
import path from 'node:path';
import type { ControlSocket } from '../src/bridge/embedded/control-socket.ts';
import type { Server } from '../test/support/broker.ts';
import { root } from '../test/support/cache.ts';

// Node cannot run src/ as it is, because its imports have no extensions.
const outfile = path.join(import.meta.dirname, 'target/bridge.cjs');
const contents = `export * from './control-socket'; export * from './data-folder';`;
const resolveDir = path.join(root, 'src/bridge/embedded');
buildSync({ stdin: { contents, resolveDir }, outfile, bundle: true, platform: 'node' });
const bridge = createRequire(import.meta.url)(outfile);

/** Connects as an editor window does, following the counts. The socket closes with the broker. */
export async function attach(broker: Server): Promise<ControlSocket> {
  const { socket, token } = await bridge.readControlFile(broker.dataFolder);
  const control: ControlSocket = await bridge.ControlSocket.open(socket, () => {});
  await control.request('hello', { token });
  await control.request('followOverview', { on: true });
  return control;
}
