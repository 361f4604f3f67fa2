import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { applyEdit, commonEnds, picturesIn, visible } from '../../protocol/visible-text';
import { classes } from './controls';

interface TextBoxProps {
  label: string;
  value: string;
  onChange(value: string): void;
  id?: string;
  error?: string;
  placeholder?: string;
  multiline?: boolean;
  code?: boolean;
  readOnly?: boolean;
  /** The id of a datalist. */
  list?: string;
}

/** Shows every character of its value, and changes none but those that the user edits. */
export function TextBox(props: TextBoxProps): VNode {
  const { label, value, onChange, id, error, placeholder, multiline = false, code, readOnly, list } = props;
  const errorId = useId();
  const pictures = useRef(new Map<string, string>()).current;
  for (const [picture, char] of picturesIn(value, multiline)) pictures.set(picture, char);
  const container = useRef<HTMLDivElement>(null);
  const box = (): HTMLInputElement | null | undefined => container.current?.querySelector('input, textarea');
  const [before, shown] = [box()?.value, visible(value, multiline)];
  useLayoutEffect(() => {
    // A value that was not typed, as after an undo, would send the cursor to the end instead of to the change.
    if (before === undefined || before === shown) return;
    const cursor = shown.length - commonEnds(before, shown).end;
    box()?.setSelectionRange(cursor, cursor);
  });
  const attributes = {
    id,
    class: classes(code && 'code'),
    value: shown,
    placeholder,
    readOnly,
    spellcheck: false,
    'aria-label': label,
    'aria-invalid': Boolean(error),
    'aria-describedby': error ? errorId : undefined,
    onInput: (event: { currentTarget: { value: string } }) =>
      onChange(applyEdit(value, event.currentTarget.value, multiline, pictures)),
  };
  return (
    <div class={classes('text-box', multiline && 'multiline')} ref={container}>
      {multiline ? (
        <textarea {...attributes} />
      ) : list ? (
        <input {...attributes} list={list} />
      ) : (
        <input {...attributes} />
      )}
      {error && (
        <div id={errorId} class="field-error" role="alert">
          {visible(error)}
        </div>
      )}
    </div>
  );
}

/** A caption above a control. `children` is given the id that the control must take. */
export function Labelled({ label, children }: { label: string; children(id: string): ComponentChildren }): VNode {
  const id = useId();
  return (
    <div class="labelled">
      <label for={id}>{label}</label>
      {children(id)}
    </div>
  );
}
