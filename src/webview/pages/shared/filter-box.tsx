import './filter-box.css';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { applyEdit, picturesIn, visible } from '../../protocol/visible-text';
import { Button, classes, Icon } from './controls';

const PAUSE_MS = 500;

/** The text in a filter box. It differs from the applied filter during an edit, and follows when that changes. */
export function useFilterText(applied: string): [text: string, setText: (text: string) => void] {
  const [text, setText] = useState(applied);
  // A plain effect runs a frame later, and would overwrite what was typed in between.
  useLayoutEffect(() => setText(applied), [applied]);
  return [text, setText];
}

interface FilterBoxProps {
  label: string;
  icon: string;
  placeholder: string;
  code?: boolean;
  text: string;
  errorId?: string;
  onEdit(text: string): void;
  /** `box` is given when the user pressed Enter, and not for a pause in typing. */
  onApply(text: string, box?: HTMLInputElement): void;
}

/** A box that applies its text on Enter, or after a pause in typing. */
export function FilterBox(props: FilterBoxProps): VNode {
  const { label, icon, placeholder, code, text, errorId, onEdit, onApply } = props;
  // The timer reads the latest props, because a click elsewhere may have changed the text since the last key.
  const latest = useRef(props);
  latest.current = props;
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);

  const onInput = (value: string): void => {
    onEdit(applyEdit(text, value, false, new Map(picturesIn(text, false))));
    clearTimeout(timer.current);
    timer.current = setTimeout(() => latest.current.onApply(latest.current.text), PAUSE_MS);
  };
  const clear = (): void => {
    onEdit('');
    onApply('');
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Enter') onApply(text, event.target as HTMLInputElement);
    if (event.key === 'Escape') clear();
  };
  return (
    <div class="filter-box">
      <Icon name={icon} />
      <input
        class={classes(code && 'code')}
        aria-label={label}
        aria-invalid={errorId !== undefined}
        aria-describedby={errorId}
        placeholder={placeholder}
        spellcheck={false}
        value={visible(text)}
        onInput={(event) => onInput(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {text && <Button label={`Clear ${label}`} look="icon" icon="close" onClick={clear} />}
    </div>
  );
}
