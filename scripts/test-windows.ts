// Runs Vitest's projects "unit" and "windows" on the Windows build of Node.js, under Wine. Build first.
//   node scripts/test-windows.ts [VITEST'S ARGUMENTS]
import { startWindows } from '../test/support/wine.ts';

const startNode = await startWindows();
const args = ['node_modules/vitest/vitest.mjs', 'run', '--project', 'unit', '--project', 'windows'];
const vitest = startNode('Vitest', [...args, ...process.argv.slice(2)], { ...process.env, NO_COLOR: '1' });
const code = await vitest.exited;
console.log(vitest.output);
process.exitCode = code ?? 1;
