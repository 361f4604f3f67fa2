import { useLayoutEffect } from 'preact/hooks';

/** Runs an action on Ctrl or Cmd with its key, wherever the focus is, and keeps VS Code from acting on it too. */
export function useControlKeys(actions: Record<string, () => void>): void {
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const action = (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey && actions[event.key];
      if (!action) return;
      event.preventDefault();
      event.stopPropagation();
      if (!event.repeat) action();
    };
    document.addEventListener('keydown', onKeyDown, { capture: true });
    return () => document.removeEventListener('keydown', onKeyDown, { capture: true });
  });
}

/** Puts the cursor somewhere useful when the page first has the focus. One that loads in the background takes none. */
export function useFirstFocus(ready: boolean, selector: string): void {
  useLayoutEffect(() => {
    if (!ready) return;
    const focus = (): void => {
      if (document.activeElement === document.body) document.querySelector<HTMLElement>(selector)?.focus();
    };
    if (document.hasFocus()) focus();
    else window.addEventListener('focus', focus, { once: true });
  }, [ready]);
}
