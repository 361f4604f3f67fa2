import { setTimeout } from 'node:timers/promises';

/** Sends a signal, and tells whether there was a process to take it. macOS answers EPERM for one that is ending. */
function signal(pid, name) {
  try {
    return process.kill(pid, name);
  } catch (error) {
    if (error.code === 'ESRCH' || error.code === 'EPERM') return false;
    throw error;
  }
}

export const kill = (pid) => signal(pid, 'SIGKILL');

export const isRunning = (pid) => signal(pid, 0);

export async function waitUntilGone(pid) {
  const deadline = Date.now() + 5000;
  // In a container without an init process, a killed orphan stays listed for ever, so running out of time is no fault.
  while (isRunning(pid) && Date.now() < deadline) await setTimeout(10);
}

/** Node skips 'exit' listeners when a signal ends it, and they are what stops child processes. */
export function exitOnSignals() {
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => process.exit(130));
}
