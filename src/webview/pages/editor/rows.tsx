import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { BODY_VALUE_TYPES, PROPERTY_TYPES, type ValueType } from '../../../jms/values';
import type { DraftErrors, DraftRow, RowList } from '../../protocol/draft';
import { Button, classes, Select } from '../shared/controls';
import { TextBox } from '../shared/text-box';

const NOUNS: Record<RowList, string> = { properties: 'Property', entries: 'Entry', values: 'Value' };
const EXAMPLES: Partial<Record<ValueType, string>> = {
  boolean: 'true or false',
  bytes: 'Hex, as in 00 ff',
  null: 'null',
};

interface RowsProps {
  list: RowList;
  rows: DraftRow[];
  errors: DraftErrors;
  onChange(rows: DraftRow[]): void;
}

/** Typed values: the properties, a map's entries or a stream's values. */
export function Rows({ list, rows, errors, onChange }: RowsProps): VNode {
  const noun = NOUNS[list];
  const named = list !== 'values';
  const offered: readonly ValueType[] = list === 'properties' ? PROPERTY_TYPES : BODY_VALUE_TYPES;
  const element = useRef<HTMLDivElement>(null);
  const focusAt = useRef<number | undefined>(undefined);
  useLayoutEffect(() => {
    if (focusAt.current === undefined) return;
    // The element after the last row is the button that adds a row.
    const target = element.current?.children[focusAt.current];
    target?.querySelector<HTMLElement>('input, select, vscode-button')?.focus();
    focusAt.current = undefined;
  });
  const resize = (changed: DraftRow[], focus: number): void => {
    focusAt.current = focus;
    onChange(changed);
  };
  return (
    <div class="rows" ref={element}>
      {rows.map((row, index) => {
        const label = `${noun} ${index + 1}`;
        const change = (changes: Partial<DraftRow>): void => onChange(rows.with(index, { ...row, ...changes }));
        const types = [...new Set([...offered, row.nested?.type ?? row.type, row.type])];
        return (
          <div class={classes('row', named && 'named')}>
            {named && (
              <TextBox
                label={`${label} name`}
                placeholder="Name"
                code
                value={row.name}
                error={errors[`${list}.${index}.name`]}
                onChange={(name) => change({ name })}
              />
            )}
            <Select
              label={`${label} type`}
              value={row.type}
              choices={types.map((type) => ({ value: type, label: type }))}
              onChange={(type) => change(type === 'null' ? { type, text: '' } : { type })}
            />
            <TextBox
              label={`${label} value`}
              placeholder={EXAMPLES[row.type] ?? 'Value'}
              code
              readOnly={['null', 'map', 'list'].includes(row.type)}
              value={row.text}
              error={errors[`${list}.${index}.text`]}
              onChange={(text) => change({ text })}
            />
            <Button
              label={`Remove ${label}`}
              look="icon"
              icon="close"
              onClick={() => resize(rows.toSpliced(index, 1), index)}
            />
          </div>
        );
      })}
      <div>
        <Button
          label={`Add ${noun}`}
          look="quiet"
          icon="add"
          repeatable
          onClick={() => resize([...rows, { name: '', type: 'string', text: '' }], rows.length)}
        />
      </div>
    </div>
  );
}
