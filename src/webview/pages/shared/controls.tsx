import type { ComponentChildren, VNode } from 'preact';
import type { Report } from '../../protocol/status';
import { useTask } from './task';
import { Spinner, ToolkitButton } from './toolkit';

/** A codicon. Without a label it is decoration. */
export function Icon({ name, label }: { name: string; label?: string }): VNode {
  const className = `codicon codicon-${name}`;
  if (!label) return <span class={className} aria-hidden="true" />;
  return <span class={className} role="img" aria-label={label} title={label} />;
}

interface ButtonProps {
  label: string;
  icon?: string;
  /** `icon` shows the icon alone; `quiet` is a toolbar's button with a label. */
  look?: 'primary' | 'secondary' | 'quiet' | 'icon';
  title?: string;
  pressed?: boolean;
  /** Disables the button, with this reason. The button can still be focused, and shows the reason instead of acting. */
  whyNot?: string | null;
  /** Acts on each of several quick clicks. Otherwise a double click counts as one click. */
  repeatable?: boolean;
  onClick(): void;
}

export function Button(props: ButtonProps): VNode {
  const { label, icon, look = 'secondary', title, pressed, whyNot, repeatable = pressed !== undefined } = props;
  const task = useTask();
  const onClick = ({ detail: clicks }: MouseEvent): void => {
    if (clicks > 1 && !repeatable) return;
    if (whyNot) task.say({ level: 'warning', text: whyNot });
    else props.onClick();
  };
  return (
    <ToolkitButton
      appearance={look === 'quiet' ? 'icon' : look}
      class={classes(look, whyNot && 'unavailable', pressed && 'pressed')}
      title={whyNot ?? title ?? (look === 'icon' || look === 'quiet' ? label : '')}
      aria-label={label}
      aria-disabled={Boolean(whyNot)}
      aria-pressed={pressed}
      onClick={onClick}
    >
      {/* The toolkit sizes any span here as an icon. */}
      <div class="button-face">
        {icon && <Icon name={icon} />}
        {look !== 'icon' && <span>{label}</span>}
      </div>
    </ToolkitButton>
  );
}

export interface Choice<Value> {
  value: Value;
  label: string;
  title?: string;
  whyNot?: string | null;
}

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  choices: Choice<Value>[];
  onChange(value: Value): void;
}

export function Select<Value extends string>(props: ChoiceProps<Value> & { id?: string }): VNode {
  const { id, label, value, choices, onChange } = props;
  return (
    <span class="select">
      <select
        id={id}
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.currentTarget.value as Value)}
      >
        {choices.map((choice) => (
          <option key={choice.value} value={choice.value} disabled={Boolean(choice.whyNot)}>
            {choice.label}
          </option>
        ))}
      </select>
      <Icon name="chevron-down" />
    </span>
  );
}

/** A tab list. It is one stop for the Tab key, and the arrow keys move along it. */
export function Tabs<Value extends string>({ label, value, choices, onChange }: ChoiceProps<Value>): VNode {
  const task = useTask();
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const tabs = [...(event.currentTarget as HTMLElement).querySelectorAll('button')];
    const next = tabs.at((tabs.indexOf(event.target as HTMLButtonElement) + step) % tabs.length);
    next?.focus();
    next?.click();
  };
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={onKeyDown}>
      {choices.map((choice) => (
        <button
          key={choice.value}
          role="tab"
          aria-selected={choice.value === value}
          aria-disabled={Boolean(choice.whyNot)}
          tabIndex={choice.value === value ? 0 : -1}
          title={choice.whyNot ?? choice.title}
          onClick={() => (choice.whyNot ? task.say({ level: 'warning', text: choice.whyNot }) : onChange(choice.value))}
        >
          {choice.label}
        </button>
      ))}
    </div>
  );
}

export function Notice({ level, children }: { level: Report['level']; children: ComponentChildren }): VNode {
  return (
    <div class={`notice ${level}`}>
      <Icon name={level} />
      <div class="notice-text">{children}</div>
    </div>
  );
}

export function Placeholder({ icon, children }: { icon?: string; children: ComponentChildren }): VNode {
  return (
    <div class="placeholder">
      {icon ? <Icon name={icon} /> : <Spinner />}
      {children}
    </div>
  );
}

/** The page's running task with its Cancel button, or how the last one ended. */
export function TaskLine({ onCancel }: { onCancel?(): void }): VNode {
  const { progress, report, cancel, say } = useTask();
  const stop = (): void => {
    onCancel?.();
    cancel();
  };
  const shown = progress === undefined ? report : undefined;
  return (
    <div class={classes('task', shown?.level, progress === undefined && !shown && 'idle')}>
      {progress !== undefined && <Spinner />}
      {shown && <Icon name={shown.level === 'info' ? 'pass' : shown.level} />}
      <div class="task-text" role="status" aria-label="Result">
        {progress ?? shown?.text}
        {shown?.details?.map((line) => (
          <div class="muted">{line}</div>
        ))}
      </div>
      {progress !== undefined && <Button label="Cancel" look="quiet" icon="debug-stop" onClick={stop} />}
      {shown && <Button label="Dismiss" look="icon" icon="close" onClick={() => say(undefined)} />}
    </div>
  );
}

export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(' ');
}
