import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Draft } from '../../protocol/draft';

const KEPT_STEPS = 200;
/** Typing that pauses for longer than this starts a new step. */
const TYPING_PAUSE_MS = 1000;

export interface UndoableDraft {
  change(changes: Partial<Draft>): void;
  undo(): void;
  redo(): void;
}

/** One undo history for the whole form. The browser's own knows only typing, and not Format JSON or a removed row. */
export function useUndo(initial: Draft, onChange: (draft: Draft) => void): UndoableDraft {
  const history = useRef({ past: [] as Draft[], draft: initial, future: [] as Draft[] }).current;
  /** `current` is the input event being handled, and `previous` the key press that made the last change. */
  const inputs = useRef<{ current?: InputEvent; previous?: InputEvent }>({}).current;
  useLayoutEffect(() => {
    const onInput = (event: Event): void => void (inputs.current = event as InputEvent);
    document.addEventListener('input', onInput, { capture: true });
    return () => document.removeEventListener('input', onInput, { capture: true });
  }, []);

  const step = (from: Draft[], to: Draft[]): void => {
    const draft = from.pop();
    if (!draft) return;
    to.push(history.draft);
    inputs.previous = undefined;
    onChange((history.draft = draft));
  };
  return {
    change(changes) {
      const { current, previous } = inputs;
      const typed = current && isKeyPress(current) ? current : undefined;
      inputs.current = undefined;
      inputs.previous = typed;
      if (!(typed && previous && continues(typed, previous))) {
        history.past = [...history.past, history.draft].slice(-KEPT_STEPS);
      }
      history.future = [];
      onChange((history.draft = { ...history.draft, ...changes }));
    },
    undo: () => step(history.past, history.future),
    redo: () => step(history.future, history.past),
  };
}

function isKeyPress({ inputType, data }: InputEvent): boolean {
  return inputType === 'insertText' ? data?.length === 1 : /^(insertCompositionText|deleteContent)/.test(inputType);
}

function continues(event: InputEvent, previous: InputEvent): boolean {
  const isAlike = event.target === previous.target && event.inputType === previous.inputType;
  return isAlike && event.timeStamp - previous.timeStamp < TYPING_PAUSE_MS;
}
