import { useLayoutEffect } from 'preact/hooks';

/**
 * Runs an action on Ctrl or Cmd with its key, wherever the focus is, and keeps VS Code from acting on it too. Keys are
 * named as in `s`, `Enter` and `Shift+z`. Holding a key down repeats only the actions that `repeating` names.
 */
export function useControlKeys(actions: Record<string, () => void>, repeating: string[] = []): void {
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const name = nameOf(event);
      const action = (event.ctrlKey || event.metaKey) && !event.altKey && actions[name];
      if (!action) return;
      event.preventDefault();
      event.stopPropagation();
      if (!event.repeat || repeating.includes(name)) action();
    };
    document.addEventListener('keydown', onKeyDown, { capture: true });
    return () => document.removeEventListener('keydown', onKeyDown, { capture: true });
  });
}

function nameOf({ key, code, shiftKey }: KeyboardEvent): string {
  // With a Cyrillic or Greek layout, shortcuts go by the Latin letter in the same place.
  const latin = /^\P{ASCII}$/u.test(key) ? code.replace('Key', '') : key;
  return (shiftKey ? 'Shift+' : '') + (latin.length === 1 ? latin.toLowerCase() : latin);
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
