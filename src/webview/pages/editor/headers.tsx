import type { VNode } from 'preact';
import type { Draft, DraftErrors, TextField } from '../../protocol/draft';
import { visible } from '../../protocol/visible-text';
import { Button, Notice, Select } from '../shared/controls';
import { Labelled, TextBox } from '../shared/text-box';

/** The id of the datalist that suggests the connection's destinations. */
export const DESTINATIONS = 'destinations';

export interface FormProps {
  draft: Draft;
  errors: DraftErrors;
  onChange(changes: Partial<Draft>): void;
}

export function HeaderField(props: FormProps & { field: TextField; label: string; placeholder?: string }): VNode {
  const { draft, errors, onChange, field, label, placeholder } = props;
  return (
    <Labelled label={label}>
      {(id) => (
        <TextBox
          id={id}
          label={label}
          placeholder={placeholder}
          list={field === 'destination' || field === 'replyTo' ? DESTINATIONS : undefined}
          value={draft[field]}
          error={errors[field]}
          onChange={(text) => onChange({ [field]: text })}
        />
      )}
    </Labelled>
  );
}

export function Headers(props: FormProps): VNode {
  const { draft, errors, onChange } = props;
  const others = Object.entries(draft.otherHeaders).map(([key, text]) => `${key}: "${visible(text)}"`);
  return (
    <section aria-label="Headers">
      <div class="bar-group section-title">
        <h2>Headers</h2>
      </div>
      <div class="headers">
        <Labelled label="Delivery mode">
          {(id) => (
            <Select
              id={id}
              label="Delivery mode"
              value={draft.persistent ? 'PERSISTENT' : 'NON_PERSISTENT'}
              choices={['PERSISTENT', 'NON_PERSISTENT'].map((mode) => ({ value: mode, label: mode }))}
              onChange={(mode) => onChange({ persistent: mode === 'PERSISTENT' })}
            />
          )}
        </Labelled>
        <HeaderField {...props} field="priority" label="Priority" placeholder="0 to 9" />
        <HeaderField {...props} field="timeToLive" label="Time to live" placeholder="Forever, or such as 30s" />
        <HeaderField {...props} field="type" label="Type" />
        <HeaderField {...props} field="correlationId" label="Correlation ID" />
        <HeaderField {...props} field="replyTo" label="Reply to" />
      </div>
      {others.length > 0 && (
        <div class="bar-group other-headers">
          <span class="muted">Also set: {others.join(', ')}</span>
          <Button
            label="Remove These Headers"
            look="icon"
            icon="close"
            onClick={() => onChange({ otherHeaders: {} })}
          />
        </div>
      )}
      {errors.otherHeaders && <Notice level="error">{errors.otherHeaders}</Notice>}
    </section>
  );
}
