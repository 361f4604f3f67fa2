import { once } from 'node:events';
import { constants } from 'node:os';
// On Windows it finds mvn.cmd for `mvn`, and escapes the arguments for cmd.exe, which has to run such a file.
import spawn from 'cross-spawn';
import { messageOf } from '../jms/errors';
import { STOP_SIGNALS } from '../system/signals';
import { processTree } from './process-tree';
import { note } from './terminal';

/** A shell's exit codes. */
const EXIT = { cannotRun: 126, notFound: 127, signalled: 128 };

export interface CommandEnd {
  /** As a shell gives it: 128 plus the signal's number if a signal ended the command. */
  exitCode: number;
  signal: NodeJS.Signals | null;
}

export interface CommandOptions {
  env: NodeJS.ProcessEnv;
  /** Keeps this process's standard output free, by giving the command standard error in its place. */
  outputToStderr: boolean;
  /** Is told what to end if this process is killed: a process, a group (negative), or nothing (0). */
  guard(pid: number): void;
}

/** Runs a program to its end, and passes on the signals that this process gets meanwhile. */
export async function runCommand([program = '', ...args]: string[], options: CommandOptions): Promise<CommandEnd> {
  // In a process group of its own, a signal reaches the command's children too, such as the JVM that Maven forks. But
  // it would lose its terminal there. A terminal sends Ctrl+C to all of them itself, as the console of Windows does.
  const ownGroup = process.platform !== 'win32' && !process.stdin.isTTY;
  let target = 0;
  const forward = (signal: NodeJS.Signals): void => {
    const arrivedItself = process.platform === 'win32' || (!ownGroup && signal === 'SIGINT');
    if (target === 0 || arrivedItself) return;
    for (const pid of ownGroup ? [target] : processTree(target)) signalQuietly(pid, signal);
  };
  for (const signal of [...STOP_SIGNALS, ...(ownGroup ? ['SIGQUIT'] : [])]) process.on(signal, forward);

  try {
    const stdio = ['inherit', options.outputToStderr ? 2 : 'inherit', 'inherit'] as const;
    const child = spawn(program, args, { env: options.env, stdio: [...stdio], detached: ownGroup });
    if (child.pid) options.guard((target = ownGroup ? -child.pid : child.pid));
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals | null];
    // What the command left running in the background is about to lose its broker.
    if (ownGroup) signalQuietly(target, 'SIGTERM');
    return { exitCode: code ?? EXIT.signalled + constants.signals[signal!], signal };
  } catch (error) {
    const notFound = (error as NodeJS.ErrnoException).code === 'ENOENT';
    note(notFound ? `The command "${program}" was not found.` : `"${program}" cannot be run: ${messageOf(error)}`);
    return { exitCode: notFound ? EXIT.notFound : EXIT.cannotRun, signal: null };
  } finally {
    options.guard((target = 0));
  }
}

function signalQuietly(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended already.
  }
}
