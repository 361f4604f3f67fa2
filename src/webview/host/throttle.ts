/** Calls `action` at once, and then at most every `ms` for as long as calls keep coming. The last call is never lost. */
export function throttle(action: () => void, ms: number): { call(): void; dispose(): void } {
  let timer: NodeJS.Timeout | undefined;
  let wanted = false;
  const call = (): void => {
    wanted = timer !== undefined;
    if (wanted) return;
    timer = setTimeout(() => {
      timer = undefined;
      if (wanted) call();
    }, ms);
    action();
  };
  return { call, dispose: () => clearTimeout(timer) };
}
