import { mount } from '../shared/mount';
import '../shared/heading.css';
import './flow.css';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { describeCount, describeFlow, type Flow, type FlowAnswer, type Hop } from '../../../jms/flows';
import type { FlowState } from '../../protocol/flow';
import type { ConnectionView } from '../../protocol/status';
import { visible } from '../../protocol/visible-text';
import { Icon, Notice, Placeholder, TaskLine } from '../shared/controls';
import { FilterBox, useFilterText } from '../shared/filter-box';
import { useEvent, useLatest, useSavedState } from '../shared/host';
import { useControlKeys, useFirstFocus } from '../shared/keyboard';
import { ConnectButton } from '../shared/session-bar';
import { FlowList } from './flow-list';
import { HopDetail } from './hop-detail';
import { Picture } from './picture';
import { useFlow } from './use-flow';

const SEARCH_BOX = '.filter-box input';
/** As a `hopId`: the user has closed the details. */
const NO_HOP = 0;

function FlowPage(): VNode {
  const [state, update] = useSavedState<FlowState>();
  const { connectionId, text, pick, hopId } = state;
  const connection = useLatest('connections')?.find(({ id }) => id === connectionId);
  const { answer, error } = useFlow(state, connection !== undefined && !connection.problem);
  const [typed, setTyped] = useFilterText(text);
  const flow = answer?.flow ?? undefined;
  const hop = hopId === NO_HOP ? undefined : flow?.chain.find(({ id }) => id === hopId);

  const follow = (changes: Partial<FlowState>): void =>
    update({ pick: undefined, stored: undefined, hopId: undefined, ...changes });
  const focusSearch = (): void => document.querySelector<HTMLInputElement>(SEARCH_BOX)?.select();
  useFirstFocus(true, SEARCH_BOX);
  useControlKeys({ f: focusSearch });
  useEvent('showFlow', (asked) => (asked.text ? follow(asked) : focusSearch()));

  // What is on show is pinned, so that a refresh does not take it away when a second flow matches.
  const shown = useRef<Flow>(undefined);
  useLayoutEffect(() => {
    if (!flow || flow === shown.current) return;
    shown.current = flow;
    if (!answer!.flows.some(({ id }) => id === pick) && pick !== flow.id) update({ pick: flow.id });
    if (hopId !== NO_HOP && !hop) update({ hopId: firstToLookAt(flow, text).id });
  });

  const problem = connection?.problem ?? error;
  const notes = [...(flow?.notes ?? []), ...(answer?.notes ?? [])];
  return (
    <main class="page">
      <header class="bar heading flow-heading">
        <Icon name="type-hierarchy-sub" />
        <h1>Flow</h1>
        <FilterBox
          label="Follow"
          icon="search"
          placeholder="Message id, correlation id, trace id, property value or body text"
          text={typed}
          onEdit={setTyped}
          onApply={(applied) => applied.trim() !== text.trim() && follow({ text: applied.trim() && applied })}
        />
        <span class="muted ellipsis heading-facts" role="status" aria-label="Summary">
          {flow ? visible(describeFlow(flow)) : answer && describeCount(answer)}
        </span>
      </header>
      {problem && answer && <Notice level="warning">{visible(problem)}</Notice>}
      {notes.length > 0 && <Notice level="info">{visible(notes.join(' '))}</Notice>}
      <div class="flow-parts">
        {answer && (answer.flows.length > 1 || answer.more) && (
          <FlowList flows={answer.flows} pickedId={pick} onPick={(id) => update({ pick: id })} />
        )}
        {flow ? (
          <div class="flow-and-detail">
            <Picture key={flow.id} chain={flow.chain} selected={hop} onSelect={({ id }) => update({ hopId: id })} />
            {hop && <HopDetail connectionId={connectionId} hop={hop} onClose={() => update({ hopId: NO_HOP })} />}
          </div>
        ) : (
          <NoFlow {...{ connection, text, answer, error }} />
        )}
      </div>
      <TaskLine />
    </main>
  );
}

/** The message that was followed or else, if the flow has stopped, the hop where it did. */
function firstToLookAt({ chain, tone }: Flow, text: string): Hop {
  const stopped = (hop: Hop): boolean => tone !== 'done' && hop.tone === tone && hop.state !== 'rolled back';
  return chain.findLast(({ messageId }) => messageId === text.trim()) ?? chain.find(stopped) ?? chain[0]!;
}

interface NoFlowProps {
  connection: ConnectionView | undefined;
  text: string;
  answer: FlowAnswer | undefined;
  error: string | undefined;
}

function NoFlow({ connection, text, answer, error }: NoFlowProps): VNode {
  if (answer?.flows.length) return <Placeholder icon="list-selection">Several flows match. Choose one.</Placeholder>;
  if (connection?.problem) {
    return (
      <Placeholder icon="debug-disconnect">
        {connection.problem}
        <ConnectButton connection={connection} />
      </Placeholder>
    );
  }
  if (!text) {
    return (
      <Placeholder icon="type-hierarchy-sub">
        Type anything that an order has, to see every queue and application that it went through.
      </Placeholder>
    );
  }
  if (error) return <Placeholder icon="error">{error}</Placeholder>;
  if (!answer) return <Placeholder>Searching…</Placeholder>;
  return <Placeholder icon="search">No message in the history has “{visible(answer.text)}” yet.</Placeholder>;
}

mount(FlowPage);
