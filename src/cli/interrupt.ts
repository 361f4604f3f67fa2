/** Runs work that Ctrl+C cancels in good order. A second Ctrl+C ends the process at once. */
export async function untilInterrupted<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const cancelling = new AbortController();
  const cancel = (): void => cancelling.abort(new Error('Cancelled.'));
  process.once('SIGINT', cancel).once('SIGTERM', cancel);
  try {
    return await work(cancelling.signal);
  } catch (error) {
    throw cancelling.signal.aborted ? cancelling.signal.reason : error;
  } finally {
    process.off('SIGINT', cancel).off('SIGTERM', cancel);
  }
}
