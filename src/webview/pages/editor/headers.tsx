import type { VNode } from 'preact';
import type { Draft, DraftErrors } from '../../protocol/draft';
import { Select } from '../shared/controls';
import { Labelled, TextBox } from '../shared/text-box';

/** The id of the datalist that suggests the connection's destinations. */
export const DESTINATIONS = 'destinations';

interface HeadersProps {
  draft: Draft;
  errors: DraftErrors;
  onChange(changes: Partial<Draft>): void;
}

type TextField = 'destination' | 'priority' | 'timeToLive' | 'correlationId' | 'replyTo' | 'type';

export function DraftField(props: HeadersProps & { field: TextField; label: string; placeholder?: string }): VNode {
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

export function Headers(props: HeadersProps): VNode {
  const { draft, onChange } = props;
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
        <DraftField {...props} field="priority" label="Priority" placeholder="0 to 9" />
        <DraftField {...props} field="timeToLive" label="Time to live (ms)" placeholder="Never expires" />
        <DraftField {...props} field="type" label="Type" />
        <DraftField {...props} field="correlationId" label="Correlation ID" />
        <DraftField {...props} field="replyTo" label="Reply to" />
      </div>
    </section>
  );
}
