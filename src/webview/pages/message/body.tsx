import { Fragment, type VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { formatBodySize } from '../../../jms/display';
import type { JavaNode } from '../../../jms/java/node';
import { prettyPrint, syntaxOf } from '../../protocol/format';
import type { BodyView, MessageRef, MessageView } from '../../protocol/message';
import { readable, visible } from '../../protocol/visible-text';
import { Button, Icon, Notice, Tabs } from '../shared/controls';
import { request } from '../shared/host';
import { useTask } from '../shared/task';
import { Fields } from './fields';

/** Remembered across messages, since a user who formats one body usually wants the next formatted too. */
let formatChosen = false;

export function BodySection({ message, view }: { message: MessageRef; view: MessageView }): VNode {
  const { body, bodyType } = view;
  const task = useTask();
  const [format, setFormat] = useState(formatChosen);
  const [asHex, setAsHex] = useState(false);
  const text = 'text' in body ? body.text : undefined;
  const otherForm =
    body.kind === 'object' ? body.root && 'Fields' : body.kind === 'bytes' && text !== undefined && 'Text';
  const hex = 'hex' in body && (asHex || !otherForm) ? body.hex : undefined;
  const cut = hex !== undefined ? 'hexCut' in body && body.hexCut : 'cut' in body && body.cut;
  const syntax = text !== undefined && hex === undefined && !cut ? syntaxOf(text) : undefined;
  const formatted = format && syntax !== undefined;
  const open = (): void => task.run('Opening the body…', () => request('openBody', { message, formatted }));
  const save = (): void => task.run('Saving the body…', (signal) => request('saveBody', { message }, signal));
  return (
    <section class="detail-body" aria-label="Body">
      <div class="bar-group">
        <h2>Body</h2>
        <span class="muted">{bodyType === 'none' ? '' : `${bodyType} · ${formatBodySize(view)}`}</span>
        <span class="spacer" />
        {otherForm && (
          <Tabs
            label="Show the body as"
            value={asHex ? 'hex' : 'other'}
            choices={[
              { value: 'other', label: otherForm },
              { value: 'hex', label: 'Hex' },
            ]}
            onChange={(form) => setAsHex(form === 'hex')}
          />
        )}
        {syntax && (
          <Button
            label={`Format ${syntax.toUpperCase()}`}
            look="icon"
            icon={syntax === 'json' ? 'json' : 'code'}
            pressed={format}
            onClick={() => setFormat((formatChosen = !format))}
          />
        )}
        {body.kind !== 'none' && (
          <Fragment>
            <Button label="Open Body in Editor" look="icon" icon="go-to-file" onClick={open} />
            <Button label="Save Body…" look="icon" icon="save" onClick={save} />
          </Fragment>
        )}
      </div>
      {body.kind === 'object' && !body.root && body.className && <p class="code">{visible(body.className)}</p>}
      {'problem' in body && body.problem && <Notice level="warning">{visible(body.problem)}</Notice>}
      {view.caveat && text === '' && <Notice level="info">{view.caveat}</Notice>}
      {cut && (
        <Notice level="info">
          Only the start is shown here. Open the body in an editor, or save it, for the rest.
        </Notice>
      )}
      <div class="body-content" tabIndex={0} role="group" aria-label="Body content">
        {hex !== undefined ? <pre class="hex">{hex}</pre> : <Content body={body} formatted={formatted} />}
      </div>
    </section>
  );
}

function Content({ body, formatted }: { body: BodyView; formatted: boolean }): VNode | null {
  if (body.kind === 'none') return <p class="muted">{body.note}</p>;
  if (body.kind === 'fields') return <Fields label="Values" fields={body.fields} />;
  if (body.kind === 'object') return body.root ? <ObjectNode node={body.root} depth={0} /> : null;
  return <Text text={body.text ?? ''} formatted={formatted} />;
}

const JSON_TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*":?|-?\d[\d.eE+-]*|true|false|null)/;
const XML_TOKEN = /(<[^<>]*>)/;

function Text({ text, formatted }: { text: string; formatted: boolean }): VNode {
  return useMemo(() => {
    const shown = readable(formatted ? prettyPrint(text) : text);
    if (!formatted) return <pre>{shown}</pre>;
    const parts = shown.split(syntaxOf(text) === 'json' ? JSON_TOKEN : XML_TOKEN);
    return <pre>{parts.map((part, index) => (index % 2 ? <span class={tokenClass(part)}>{part}</span> : part))}</pre>;
  }, [text, formatted]);
}

function tokenClass(token: string): string {
  if (token.startsWith('<') || token.endsWith(':')) return 'token-name';
  return token.startsWith('"') ? 'token-string' : 'token-literal';
}

function ObjectNode({ node: { name, type, text, children }, depth }: { node: JavaNode; depth: number }): VNode {
  const [open, setOpen] = useState(depth < 2);
  const isString = type === 'java.lang.String';
  const line = (
    <span class="code">
      {name && <span class="token-name">{visible(name)}: </span>}
      {text !== undefined && (
        <span class={children ? '' : isString ? 'token-string' : 'token-literal'}>
          {isString ? `"${visible(text)}"` : visible(text)}{' '}
        </span>
      )}
      <span class={depth > 0 ? 'muted' : ''}>{visible(depth > 0 ? type.replace(/^java\.lang\./, '') : type)}</span>
    </span>
  );
  if (!children?.length) return <div class="object-leaf">{line}</div>;
  return (
    <div>
      <button class="object-branch" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name={open ? 'chevron-down' : 'chevron-right'} />
        {line}
      </button>
      <div class="object-children">
        {open && children.map((child) => <ObjectNode node={child} depth={depth + 1} />)}
      </div>
    </div>
  );
}
