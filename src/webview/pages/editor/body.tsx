import type { VNode } from 'preact';
import { messageOf } from '../../../jms/errors';
import { parseValue } from '../../../jms/values';
import type { DraftBody } from '../../protocol/draft';
import { hexPairs, jsonProblem, prettyPrint, syntaxOf, utf8Of } from '../../protocol/format';
import { Button, type Choice, Notice, Tabs } from '../shared/controls';
import { useTask } from '../shared/task';
import { TextBox } from '../shared/text-box';
import type { FormProps } from './headers';
import { Rows } from './rows';

const TYPES: Choice<DraftBody['type']>[] = [
  { value: 'text', label: 'Text', title: 'TextMessage' },
  { value: 'bytes', label: 'Bytes', title: 'BytesMessage' },
  { value: 'map', label: 'Map', title: 'MapMessage' },
  { value: 'stream', label: 'Stream', title: 'StreamMessage' },
  { value: 'none', label: 'None', title: 'A message with no body' },
];

const PLACEHOLDERS_HINT =
  'Fill in placeholders in the body, headers and properties of each copy: ${uuid}, ${now}, ${timestamp}, ${counter}, ${random 1 100}, ${pick a b c}';

export function BodyEditor({ draft, errors, onChange: changeDraft }: FormProps): VNode {
  const { body } = draft;
  const originalNote = body.original?.note;
  const onChange = (changes: Partial<DraftBody>): void => changeDraft({ body: { ...body, ...changes } });
  const task = useTask();
  const types = originalNote ? [{ value: 'original' as const, label: 'Original' }, ...TYPES] : TYPES;
  const field = body.type === 'text' || body.type === 'bytes' ? body.type : undefined;
  const isHex = body.type === 'bytes' && body.bytesAs === 'hex';
  const syntax = field && !isHex ? syntaxOf(body[field]) : undefined;

  const showBytesAs = (bytesAs: DraftBody['bytesAs']): void => {
    try {
      if (bytesAs !== body.bytesAs) onChange({ bytesAs, bytes: convertBytes(body.bytes, bytesAs) });
    } catch (error) {
      task.say({ level: 'warning', text: messageOf(error) });
    }
  };
  const format = (text: string): void => {
    const problem = syntax === 'json' ? jsonProblem(text) : undefined;
    task.say(problem ? { level: 'warning', text: `This is not valid JSON: ${problem}` } : undefined);
    const formatted = prettyPrint(text);
    if (field && formatted !== text) onChange({ [field]: formatted });
  };
  return (
    <section class="editor-body" aria-label="Body editor">
      <div class="bar-group section-title">
        <h2>Body</h2>
        <Tabs label="Body type" value={body.type} choices={types} onChange={(type) => onChange({ type })} />
        <span class="spacer" />
        {field && syntax && (
          <Button
            label={`Format ${syntax.toUpperCase()}`}
            look="icon"
            icon={syntax === 'json' ? 'json' : 'code'}
            onClick={() => format(body[field])}
          />
        )}
        <Button
          label="Fill In Placeholders"
          title={PLACEHOLDERS_HINT}
          look="icon"
          icon="symbol-variable"
          pressed={draft.placeholders}
          onClick={() => changeDraft({ placeholders: !draft.placeholders })}
        />
        {body.type === 'bytes' && (
          <Tabs
            label="Edit the bytes as"
            value={body.bytesAs}
            choices={[
              { value: 'text', label: 'UTF-8' },
              { value: 'hex', label: 'Hex' },
            ]}
            onChange={showBytesAs}
          />
        )}
      </div>
      {field && (
        <TextBox
          key={field}
          label="Body"
          multiline
          code
          placeholder={isHex ? 'Pairs of hex digits, as in 00 ff' : 'The text of the message'}
          value={body[field]}
          error={errors.body}
          onChange={(text) => onChange({ [field]: text })}
        />
      )}
      {body.type === 'map' && (
        <Rows list="entries" rows={body.entries} errors={errors} onChange={(entries) => onChange({ entries })} />
      )}
      {body.type === 'stream' && (
        <Rows list="values" rows={body.values} errors={errors} onChange={(values) => onChange({ values })} />
      )}
      {body.type === 'none' && <p class="muted">The message has headers and properties only.</p>}
      {body.type === 'original' && (
        <Notice level={errors.body ? 'error' : 'info'}>{errors.body ?? originalNote}</Notice>
      )}
    </section>
  );
}

function convertBytes(content: string, to: DraftBody['bytesAs']): string {
  if (to === 'hex') return hexPairs(new TextEncoder().encode(content));
  const parsed = parseValue('bytes', content);
  const text = parsed.type === 'bytes' ? utf8Of(parsed.value) : undefined;
  if (text === undefined) throw new Error('These bytes are not UTF-8, so they can be edited only as hex.');
  return text;
}
