import path from 'node:path';
import { cacheFolder, madeOnce } from './cache.ts';
import { Program } from './program.ts';

const STOMP_PY = 'stomp.py==8.2.0';
const python = process.platform === 'win32' ? 'python' : 'python3';

/** The folder that holds stomp.py and its dependencies. */
export function stompPyFolder(): Promise<string> {
  const folder = path.join(cacheFolder, STOMP_PY.replace('==', '-'));
  return madeOnce(folder, (draft) => {
    console.log(`Installing ${STOMP_PY} with pip into ${folder}`);
    return new Program('pip', python, ['-m', 'pip', 'install', '--quiet', '--target', draft, STOMP_PY]).finish();
  });
}

/** Starts a Python script that can `import stomp`. */
export async function startPython(script: string, args: string[] = []): Promise<Program> {
  const env = { ...process.env, PYTHONPATH: await stompPyFolder(), PYTHONUTF8: '1' };
  return new Program(path.basename(script), python, ['-u', '-B', script, ...args], { env });
}
