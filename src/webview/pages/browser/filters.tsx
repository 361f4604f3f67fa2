import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { parseSelector, SelectorError } from '../../../jms/selector/parse';
import type { ListQuery } from '../../protocol/listing';
import { applyEdit, picturesIn, visible } from '../../protocol/visible-text';
import { Button, classes, Icon } from '../shared/controls';

const PAUSE_MS = 500;
/** How much of a wrong selector is quoted on either side of the fault. */
const CONTEXT = 40;

export function Filters({ query, onChange }: { query: ListQuery; onChange(changes: Partial<ListQuery>): void }): VNode {
  const [fault, setFault] = useState<{ selector: string; error: SelectorError }>();
  useEffect(() => setFault(undefined), [query.selector]);
  const applySelector = (selector: string, box?: HTMLInputElement): void => {
    const error = errorIn(selector);
    setFault(error && { selector, error });
    if (error) box?.setSelectionRange(error.position, error.position + error.length);
    else onChange({ selector });
  };
  return (
    <div class="filters">
      <FilterBox
        label="Selector"
        icon="filter"
        placeholder="Selector, such as region = 'EU' AND JMSPriority > 4"
        code
        applied={query.selector}
        errorId={fault && 'selector-fault'}
        onApply={applySelector}
      />
      <FilterBox
        label="Search"
        icon="search"
        placeholder="Search bodies, headers and properties"
        applied={query.search}
        onApply={(search) => onChange({ search })}
      />
      {fault && <Fault {...fault} />}
    </div>
  );
}

function errorIn(selector: string): SelectorError | undefined {
  try {
    parseSelector(selector);
    return undefined;
  } catch (error) {
    if (error instanceof SelectorError) return error;
    throw error;
  }
}

function Fault({ selector, error: { message, position, length } }: { selector: string; error: SelectorError }): VNode {
  const text = visible(selector);
  const end = position + length;
  return (
    <div id="selector-fault" class="field-error" role="alert">
      <div class="code ellipsis">
        {position > CONTEXT && '…'}
        {text.slice(Math.max(position - CONTEXT, 0), position)}
        <mark>{text.slice(position, end) || ' '}</mark>
        {text.slice(end, end + CONTEXT)}
      </div>
      {message}
    </div>
  );
}

interface FilterBoxProps {
  label: string;
  icon: string;
  placeholder: string;
  code?: boolean;
  applied: string;
  errorId?: string;
  /** `box` is given when the user pressed Enter, and not for a pause in typing. */
  onApply(text: string, box?: HTMLInputElement): void;
}

export function FilterBox({ label, icon, placeholder, code, applied, errorId, onApply }: FilterBoxProps): VNode {
  const [text, setText] = useState(applied);
  useEffect(() => setText(applied), [applied]);
  useEffect(() => {
    const timer = setTimeout(() => onApply(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  const clear = (): void => {
    setText('');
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
        onInput={(event) =>
          setText(applyEdit(text, event.currentTarget.value, false, new Map(picturesIn(text, false))))
        }
        onKeyDown={onKeyDown}
      />
      {text && <Button label={`Clear ${label}`} look="icon" icon="close" onClick={clear} />}
    </div>
  );
}
