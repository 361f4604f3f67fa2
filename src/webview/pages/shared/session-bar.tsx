import { Fragment, type VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ConnectionView, SessionStep, SessionView } from '../../protocol/status';
import { Button, Select } from './controls';
import { request } from './host';
import { useTask } from './task';

export const SESSION_ENDED = 'The session that was chosen here has ended. Choose another, or none.';

const STEPS: Partial<Record<SessionView['mode'], { step: SessionStep; label: string; icon: string }[]>> = {
  transacted: [
    { step: 'commit', label: 'Commit', icon: 'check' },
    { step: 'rollBack', label: 'Roll Back', icon: 'discard' },
  ],
  client: [
    { step: 'acknowledge', label: 'Acknowledge', icon: 'check' },
    { step: 'recover', label: 'Recover', icon: 'discard' },
  ],
};

/**
 * The session, null for none, or `ended`. A page never falls back to none by itself, since a send could then not be
 * rolled back.
 */
export function chosenSession(connection: ConnectionView, id: string | null): SessionView | null | 'ended' {
  return id === null ? null : (connection.sessions.find((session) => session.id === id) ?? 'ended');
}

export function whyNotReceive(connection: ConnectionView, sessionId: string | null): string | undefined {
  const session = chosenSession(connection, sessionId);
  if (session === 'ended') return SESSION_ENDED;
  return connection.whyNot[session?.mode === 'transacted' ? 'receiveInTransaction' : 'receive'];
}

interface SessionBarProps {
  connection: ConnectionView;
  sessionId: string | null;
  onChange(sessionId: string | null): void;
}

/** Chooses the session that a page sends or receives in, and offers that session's steps. */
export function SessionBar({ connection, sessionId, onChange }: SessionBarProps): VNode {
  const task = useTask();
  const session = chosenSession(connection, sessionId);
  // Whoever begins a transaction expects an open page to join it, and joining can always be undone.
  const latest = connection.sessions.findLast(({ mode }) => mode === 'transacted')?.id;
  const known = useRef(new Set<string>()).current;
  useLayoutEffect(() => {
    const isNew = known.has(connection.id) && latest !== undefined && !known.has(latest);
    if (isNew && (session === null || session === 'ended')) onChange(latest);
    for (const { id } of [connection, ...connection.sessions]) known.add(id);
  }, [connection]);
  const choices = [
    { value: '', label: 'No transaction' },
    ...connection.sessions.map(({ id, label, mode, modeName }) => ({
      value: id,
      label: mode === 'transacted' ? label : `${label} (${modeName})`,
    })),
    ...(session === 'ended' ? [{ value: sessionId!, label: 'Ended session', whyNot: SESSION_ENDED }] : []),
  ];
  const begin = (): void =>
    task.run(`Beginning a transaction on ${connection.name}…`, async (signal) => {
      onChange((await request('beginTransaction', { connectionId: connection.id }, signal)).sessionId);
    });
  const hasSteps = session && session !== 'ended' && STEPS[session.mode];
  return (
    <div class="bar-group" role="group" aria-label="Session steps">
      <Select label="Session" value={sessionId ?? ''} choices={choices} onChange={(id) => onChange(id || null)} />
      {hasSteps ? (
        <SessionSteps session={session} />
      ) : (
        <Button
          label="Begin Transaction"
          look="quiet"
          icon="git-commit"
          whyNot={connection.whyNot.send}
          onClick={begin}
        />
      )}
    </div>
  );
}

export function SessionSteps({ session }: { session: SessionView }): VNode {
  const task = useTask();
  const { id, label, mode, uncommitted, unacknowledged } = session;
  const open = [
    uncommitted > 0 && `${uncommitted} sent`,
    unacknowledged > 0 && `${unacknowledged} ${mode === 'client' ? 'unacknowledged' : 'received'}`,
  ].filter(Boolean);
  return (
    <Fragment>
      {open.length > 0 && (
        <span class="badge" title={`Open in ${label}`}>
          {open.join(' · ')}
        </span>
      )}
      {STEPS[mode]?.map(({ step, label, icon }) => (
        <Button
          key={step}
          label={label}
          icon={icon}
          onClick={() => task.run(`${label}…`, () => request('sessionStep', { sessionId: id, step }))}
        />
      ))}
    </Fragment>
  );
}

/** A button that is shown only while the connection is down. */
export function ConnectButton({ connection }: { connection: ConnectionView }): VNode | null {
  const task = useTask();
  const connect = (): void =>
    task.run(`Connecting to ${connection.name}…`, () => request('connect', { connectionId: connection.id }));
  return connection.problem ? <Button label="Connect" icon="plug" onClick={connect} /> : null;
}
