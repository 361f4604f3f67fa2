import { mount } from '../shared/mount';
import type { VNode } from 'preact';
import type { ViewerState } from '../../protocol/requests';
import { Detail } from '../message/detail';
import { Button, TaskLine } from '../shared/controls';
import { request, useEvent, useLatest, useSavedState } from '../shared/host';
import { SessionSteps, whyNotReceive } from '../shared/session-bar';
import { useTask } from '../shared/task';

/** One message that no broker lists, with the steps of the session that holds it. */
function Viewer(): VNode {
  const [{ message, sessionId, next }, update] = useSavedState<ViewerState>();
  const task = useTask();
  useEvent('showMessage', (state) => {
    update({ next: undefined, ...state });
    task.say(undefined);
  });
  const { connectionId } = message;
  const connection = useLatest('connections')?.find(({ id }) => id === connectionId);
  const session = connection?.sessions.find(({ id }) => id === sessionId);
  const receive = (from: NonNullable<typeof next>): void =>
    task.run(`Receiving from ${from.destination.name}…`, async (signal) => {
      const received = await request('receive', { connectionId, sessionId, ...from }, signal);
      if (received.message) update({ message: received.message });
      return received.report;
    });
  return (
    <main class="page">
      <Detail message={message} />
      <footer class="footer">
        <TaskLine />
        <div class="bar">
          {connection && session && next && (
            <Button
              label="Receive Next"
              icon="arrow-down"
              whyNot={whyNotReceive(connection, sessionId)}
              onClick={() => receive(next)}
            />
          )}
          <span class="muted">{session ? `${session.label} on ${connection?.name}` : connection?.name}</span>
          <span class="spacer" />
          {session && <SessionSteps session={session} />}
        </div>
      </footer>
    </main>
  );
}

mount(Viewer);
