import type { Xid } from '../../../jms/broker-state';
import type { Packet, PacketName, UnsupportedPacket } from '../../../wire/artemis/packets';
import { branchId, type Done, xaError } from '../../core';
import type { Conversation, Write } from './conversation';
import type { SessionTransaction } from './transaction';

type XaPacket = Packet<Exclude<Extract<PacketName, `Xa${string}`>, `${string}Reply`>>;

const XA_ERROR = { resourceManager: -3, invalid: -5, protocol: -6, duplicate: -8 } as const;
/** The core's errors end so. */
const XA_CODE = / xaErrorCode:(-?\d+)$/;
/** XA allows 64 bytes for each part of an id. Some transaction managers take more. */
const MAX_XID_BYTES = 1024;
/** A transaction manager completes a branch right after preparing it, so few are open at once. */
export const MAX_EMPTY_BRANCHES = 10_000;

export function isXaPacket(packet: Packet | UnsupportedPacket): packet is XaPacket {
  return packet.name.startsWith('Xa') && !packet.name.endsWith('Reply');
}

export function handleXa(
  conversation: Conversation,
  session: SessionTransaction,
  packet: XaPacket,
  write: Write,
): void {
  const done: Done = (error) => {
    if (!error) return void write('XaReply', { error: false, code: 0, text: null });
    conversation.peer.refused(packet.name, error);
    const code = Number(XA_CODE.exec(error.message)?.[1] ?? XA_ERROR.resourceManager);
    write('XaReply', { error: true, code, text: error.message.replace(XA_CODE, '') });
  };
  const { broker, connection, shared } = conversation;
  try {
    switch (packet.name) {
      case 'XaRecover':
        return void write('XaRecoverReply', { xids: [...broker.xa.recover(), ...shared.emptyBranches.values()] });
      case 'XaSetTimeout':
        session.timeoutSeconds = Math.max(0, packet.fields.seconds);
        return void write('XaSetTimeoutReply', { ok: true });
      case 'XaGetTimeout':
        return void write('XaGetTimeoutReply', { seconds: session.timeoutSeconds });
      case 'XaFailed':
        return connection.transaction(branchId(packet.fields.xid))?.setRollbackOnly('Its client lost the connection.');
      case 'XaStart':
        start(conversation, session, packet.fields.xid);
        return done();
      case 'XaJoin':
      case 'XaResume':
        join(conversation, session, packet.fields.xid);
        return done();
      case 'XaSuspend':
        if (!session.detach()) throw xaError('The session has no branch to suspend.', XA_ERROR.protocol);
        return done();
      case 'XaEnd':
        if (isAttached(session, packet.fields.xid)) session.detach();
        broker.xa.check(packet.fields.xid);
        return done();
      case 'XaPrepare':
      case 'XaCommit':
      case 'XaRollback':
      case 'XaForget':
        return complete(conversation, session, packet, done);
    }
  } catch (error) {
    done(error as Error);
  }
}

const isAttached = (session: SessionTransaction, xid: Xid): boolean => session.current?.id === branchId(xid);

function start(conversation: Conversation, session: SessionTransaction, xid: Xid): void {
  const { connection, shared } = conversation;
  const id = branchId(xid);
  if (Math.max(xid.globalId.length, xid.branchQualifier.length) > 2 * MAX_XID_BYTES)
    throw xaError(`Each part of an Xid may take ${MAX_XID_BYTES} bytes.`, XA_ERROR.invalid);
  if (connection.transaction(id) || shared.emptyBranches.has(id))
    throw xaError(`Transaction '${id}' has already been started.`, XA_ERROR.duplicate);
  // A branch that was never ended gives way, or a pooled session would be stuck for ever.
  session.current?.setRollbackOnly('Its session started another branch without ending it.');
  session.attach(connection.begin(id, xid), xid);
  if (session.timeoutSeconds > 0) startTimer(conversation, xid, session.timeoutSeconds);
}

function join({ broker, connection }: Conversation, session: SessionTransaction, xid: Xid): void {
  broker.xa.check(xid);
  if (session.current && !isAttached(session, xid))
    throw xaError('The session is working on another branch.', XA_ERROR.protocol);
  session.attach(connection.transaction(branchId(xid))!, xid);
}

function complete(
  conversation: Conversation,
  session: SessionTransaction,
  packet: Packet<'XaPrepare' | 'XaCommit' | 'XaRollback' | 'XaForget'>,
  done: Done,
): void {
  const { broker, shared } = conversation;
  const { xid } = packet.fields;
  const id = branchId(xid);
  if (isAttached(session, xid)) {
    if (packet.name !== 'XaRollback') throw xaError(`Transaction '${id}' has not been ended.`, XA_ERROR.protocol);
    session.detach();
  }
  shared.branchTimers.get(id)?.();
  shared.branchTimers.delete(id);
  if (packet.name === 'XaPrepare') return prepare(conversation, xid, done);
  if (shared.emptyBranches.delete(id)) return done();
  if (packet.name === 'XaCommit') return broker.xa.commit(xid, packet.fields.onePhase, done);
  broker.xa.rollback(xid);
  done();
}

/** Artemis never votes read-only, so its clients go on to commit a branch that has no work. */
function prepare({ broker, shared: { emptyBranches } }: Conversation, xid: Xid, done: Done): void {
  if (emptyBranches.has(branchId(xid))) return done();
  broker.xa.prepare(xid, (vote) => {
    if (vote === 'read-only') emptyBranches.set(branchId(xid), xid);
    done(vote instanceof Error ? vote : undefined);
  });
}

function startTimer({ broker, connection, peer, shared }: Conversation, xid: Xid, seconds: number): void {
  const id = branchId(xid);
  const expire = (): void => {
    shared.branchTimers.delete(id);
    // An OpenWire client may have prepared the branch meanwhile.
    if (!connection.transaction(id) || broker.xa.recover().some((prepared) => branchId(prepared) === id)) return;
    broker.xa.rollback(xid);
    peer.warn(`had its transaction ${id} rolled back, since it was not prepared within its timeout of ${seconds} s`);
  };
  shared.branchTimers.get(id)?.();
  shared.branchTimers.set(id, broker.clock.after(Math.min(seconds * 1000, 2 ** 31 - 1), expire));
}
