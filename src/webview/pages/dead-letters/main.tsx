import { mount } from '../shared/mount';
import '../shared/heading.css';
import './dead-letters.css';
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { counted } from '../../../jms/wording';
import type { DeadLetterState } from '../../protocol/dead-letters';
import { visible } from '../../protocol/visible-text';
import { Button, Icon, Notice, Placeholder, TaskLine } from '../shared/controls';
import { request, useLatest, useSavedState } from '../shared/host';
import { ConnectButton } from '../shared/session-bar';
import { useTask } from '../shared/task';
import { BUSY } from './shared';
import { Workspace } from './workspace';

function DeadLetters(): VNode | null {
  const [state, update] = useSavedState<DeadLetterState>();
  const task = useTask();
  const connections = useLatest('connections');
  const connection = connections?.find(({ id }) => id === state.connectionId);
  const reading = useLatest('deadLetters');
  const pending = useLatest('deadLettersChanged')?.pending;
  const problem = connection ? connection.problem : 'This connection has been removed.';
  const idle = task.progress === undefined;
  const whyBusy = idle ? undefined : BUSY;

  const read = (pastLimit: boolean): void =>
    task.run('Reading…', (signal) => request('readDeadLetters', { pastLimit }, signal));
  // The page reads once each time that the broker is there. A read that fails or is cancelled is not repeated.
  const tried = useRef(false);
  useEffect(() => {
    if (problem || reading) tried.current = false;
    if (problem || reading || !idle || tried.current) return;
    tried.current = true;
    // The report of a retry that lost its broker must stay in sight.
    const kept = task.report?.level === 'warning' ? task.report : undefined;
    task.run('Reading…', (signal) => request('readDeadLetters', { pastLimit: false }, signal).then(() => kept));
  }, [problem, reading, idle]);
  if (!connections) return null;

  const facts = [
    connection?.name,
    reading && `${counted(reading.count)} read at ${new Date(reading.at).toTimeString().slice(0, 8)}`,
  ];
  return (
    <main class="page">
      <header class="bar heading">
        <Icon name="group-by-ref-type" />
        <h1 class="ellipsis">Dead letters in {visible(state.queue.name)}</h1>
        <span class="muted ellipsis heading-facts">{facts.filter(Boolean).join(' · ')}</span>
        {pending !== undefined && idle && <span class="badge">Now holds {counted(pending)}</span>}
        <Button label="Refresh" look="icon" icon="refresh" whyNot={problem ?? whyBusy} onClick={() => read(false)} />
      </header>
      {reading?.incomplete && (
        <Notice level="warning">
          <div class="bar-group">
            <span class="spacer">{reading.incomplete} Counts and retries cover only those.</span>
            {reading.canReadPast && <Button label="Read All…" whyNot={whyBusy} onClick={() => read(true)} />}
          </div>
        </Notice>
      )}
      {reading && reading.count > 0 ? (
        <Workspace state={state} update={update} reading={reading} />
      ) : (
        <>
          {problem ? (
            <Placeholder icon="debug-disconnect">
              {problem}
              {connection && <ConnectButton connection={connection} />}
            </Placeholder>
          ) : reading ? (
            <Placeholder icon="inbox">There are no dead letters.</Placeholder>
          ) : idle ? (
            <Placeholder icon="inbox">
              <Button label="Read the Queue" onClick={() => read(false)} />
            </Placeholder>
          ) : (
            <Placeholder>Reading…</Placeholder>
          )}
          <footer class="footer task-only">
            <TaskLine />
          </footer>
        </>
      )}
    </main>
  );
}

mount(DeadLetters);
