/** Whether a process has this id. Another user's counts, though it may not be signalled. */
export function isRunning(pid: number): boolean {
  try {
    // Ids from 0 down name groups of processes.
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
