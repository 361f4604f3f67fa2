import { readdirSync, readFileSync } from 'node:fs';

// A Java client never tells the broker that its connection has started, so on the wire a forgotten `start()` looks the
// same as a listener that is slow on its first message. The client's threads differ: the first message for a started
// connection makes a thread named "ActiveMQ Session Task-1". Linux shows the first 15 characters of thread names.

/** A session thread ends after 30 s without work, so its absence says nothing about an older dispatch. */
export const THREAD_LIVES_MS = 25_000;
const MOST_THREADS = 2000;

/** Whether this JVM has a thread that delivers messages. Undefined where the system or the JVM does not show that. */
export function hasSessionThread(pid: number): boolean | undefined {
  const names = threadNamesOf(pid);
  if (names.includes('ActiveMQ Sessio')) return true;
  // With `useVirtualThreadTaskRunner`, sessions run on the threads of a fork-join pool.
  const mayBeVirtual = names.some((name) => name.startsWith('ForkJoinPool-'));
  return names.includes('ActiveMQ Transp') && !mayBeVirtual ? false : undefined;
}

function threadNamesOf(pid: number): string[] {
  try {
    const threads = readdirSync(`/proc/${pid}/task`);
    if (threads.length > MOST_THREADS) return [];
    return threads.map((thread) => readFileSync(`/proc/${pid}/task/${thread}/comm`, 'latin1').trimEnd());
  } catch {
    // This is not Linux, or the process or one of its threads has just ended.
    return [];
  }
}
