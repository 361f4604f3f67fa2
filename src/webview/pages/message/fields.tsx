import type { VNode } from 'preact';
import type { FieldView } from '../../protocol/message';
import { visible } from '../../protocol/visible-text';
import { Icon } from '../shared/controls';

export interface FieldActions {
  /** If given, each value that a selector can match becomes a button that calls this. */
  onClause?(clause: string): void;
  onColumn?(property: string): void;
}

/** Names and values: headers, properties, or the content of a map or stream. */
export function Fields(props: { label: string; fields: FieldView[] } & FieldActions): VNode | null {
  const { label, fields, onClause, onColumn } = props;
  if (fields.length === 0) return null;
  return (
    <table class="fields" aria-label={label}>
      <tbody>
        {fields.map(({ name, type, text, note, clause }) => (
          <tr>
            <th scope="row">
              <div>{visible(name)}</div>
            </th>
            <td>
              <div class="field-value">
                {text === null ? (
                  <span class="muted">{type ? 'null' : '—'}</span>
                ) : clause && onClause ? (
                  <button
                    class="code"
                    title={`Add to the selector: ${clause}`}
                    onClick={() => addUnlessSelecting(clause, onClause)}
                  >
                    {valueOf(text)}
                  </button>
                ) : (
                  <span class="code">{valueOf(text)}</span>
                )}
                {note && <span class="muted"> {note}</span>}
              </div>
            </td>
            {type && <td class="field-type muted">{type}</td>}
            {onColumn && (
              <td class="field-action">
                <button aria-label={`Show ${name} as a column`} title="Show as a Column" onClick={() => onColumn(name)}>
                  <Icon name="table" />
                </button>
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

const valueOf = (text: string): VNode | string => (text === '' ? <i class="muted">empty</i> : visible(text));

/** Dragging over a value to copy it ends in a click too. */
function addUnlessSelecting(clause: string, onClause: (clause: string) => void): void {
  const selection = getSelection();
  if (!selection?.toString() || !document.activeElement?.contains(selection.anchorNode)) onClause(clause);
}
