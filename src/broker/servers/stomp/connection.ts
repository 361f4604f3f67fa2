import { malformed } from '../../../jms/bytes';
import { JmsError, messageOf } from '../../../jms/errors';
import { randomHex } from '../../../system/random';
import { type Frame, FrameParser, type StompVersion, writeFrame } from '../../../wire/stomp/frames';
import type { Channel } from '../channel';
import type { Serving } from '../connector';
import { recognise } from '../detect';
import { Peer, type Protocol } from '../peer';
import { fitting, Names } from './names';
import { Session } from './session';

/** Client libraries choose their dialect, and whether they dare to browse, by this name and version. */
const SERVER = 'ActiveMQ/6.2.0 (JMS Workbench)';
const VERSIONS: StompVersion[] = ['1.2', '1.1', '1.0'];
/** All that a client may send before it has logged in. */
const CONNECT_BYTES = 128 * 1024;
const HEART_BEAT = Buffer.from('\n');
const NO_BODY = Buffer.alloc(0);

export function serveStomp(serving: Serving, channel: Channel): void {
  const peer = new Peer(serving.log, channel, 'STOMP');
  peer.start(new StompConnection(serving, peer));
}

/** The handshake, framing, receipts and errors of one STOMP socket. `session.ts` does what the frames ask. */
class StompConnection implements Protocol {
  private readonly serving: Serving;
  private readonly peer: Peer;
  private readonly parser: FrameParser;
  private session: Session | undefined;
  private bytesBeforeConnect = 0;

  constructor(serving: Serving, peer: Peer) {
    this.serving = serving;
    this.parser = new FrameParser(serving.connector.maxFrameBytes?.STOMP);
    this.peer = peer;
  }

  get midFrame(): boolean {
    return this.parser.midFrame;
  }

  push(chunk: Buffer): void {
    const other = this.bytesBeforeConnect === 0 ? recognise(chunk) : undefined;
    if (other && other !== 'STOMP')
      return this.fail(malformed(`The client sent ${other}, and this port speaks STOMP.`));
    if (!this.session) this.bytesBeforeConnect += chunk.length;
    this.parser.push(chunk);
  }

  handleNext(): boolean {
    let frame: Frame | undefined;
    try {
      frame = this.parser.next();
      if (frame && this.session) this.serve(this.session, frame);
      else if (frame) this.connect(frame);
      else if (!this.session && this.bytesBeforeConnect > CONNECT_BYTES)
        throw malformed('The CONNECT frame is too long.');
    } catch (error) {
      if (!(error instanceof JmsError)) throw error;
      this.fail(error, frame);
    }
    return frame !== undefined;
  }

  /** Answers with an ERROR, and closes the connection. */
  private fail(error: JmsError, frame?: Frame): void {
    this.writeError(error, frame);
    this.peer.end(error.message);
  }

  private connect({ command, headers }: Frame): void {
    if (command !== 'CONNECT' && command !== 'STOMP') throw malformed(`Not connected: ${command} came before CONNECT.`);
    const accepted = (headers.get('accept-version') ?? '1.0').split(',').map((version) => version.trim());
    const version = VERSIONS.find((candidate) => accepted.includes(candidate));
    if (!version)
      throw malformed(`Invalid Protocol version[${accepted.join()}], supported versions are: [${VERSIONS.join(', ')}]`);
    const { broker, connector } = this.serving;
    const heartBeat = headers.get('heart-beat') ?? connector.defaultHeartBeat ?? '0,0';
    const [, sendsEvery, wantsEvery] = (/^(\d{1,10}) *, *(\d{1,10})$/.exec(heartBeat) ?? []).map(Number);
    if (sendsEvery === undefined || wantsEvery === undefined) throw malformed(`Invalid heart-beat header:${heartBeat}`);

    const { peer } = this;
    const connectionId = `ID:stomp-${Date.now()}-${randomHex(4)}:1`;
    const clientId = fitting('client-id', headers.get('client-id')) ?? connectionId;
    const login = {
      userName: fitting('login', headers.get('login')) ?? null,
      password: headers.get('passcode') ?? null,
    };
    const connection = (peer.connection = broker.connect(
      { connectionId, clientId, ...login, faultTolerant: false },
      peer,
    ));
    peer.handshakeDone();
    if (wantsEvery > 0) peer.keepAlive(wantsEvery / 2, () => peer.writeFrame((writer) => writer.bytes(HEART_BEAT)));
    if (sendsEvery > 0) peer.expectInput(sendsEvery * 2);

    const requestId = headers.get('request-id') ?? headers.get('receipt');
    const ids = requestId !== undefined && { 'response-id': requestId, 'receipt-id': requestId };
    this.answer('CONNECTED', {
      version,
      server: SERVER,
      session: clientId,
      'heart-beat': `${wantsEvery},${sendsEvery}`,
      ...ids,
    });
    this.parser.version = version;
    this.session = new Session({
      broker,
      peer,
      connection,
      version,
      names: new Names(broker, connection, (what) => peer.warn(what)),
      write: (frame) => this.write(frame),
      fail: (error) => this.refuse(error, undefined),
    });
  }

  private serve(session: Session, frame: Frame): void {
    const connection = this.peer.connection!;
    const receipt = frame.headers.get('receipt');
    const done = (error?: Error): void => {
      if (error) return this.refuse(error, frame);
      if (receipt === undefined) return;
      // A receipt also vouches for the frames before it.
      connection.whenDone(() => this.answer('RECEIPT', { 'receipt-id': receipt }));
    };
    try {
      if (frame.command !== 'DISCONNECT') return session.handle(frame, done);
      connection.close('unknown');
      done();
      this.peer.end();
    } catch (error) {
      done(error as Error);
    }
  }

  /** As with ActiveMQ, and unlike the specification, the connection outlives an ERROR of this kind. */
  private refuse(error: Error, frame: Frame | undefined): void {
    this.peer.refused(frame?.command ?? 'delivery', error);
    this.writeError(error, frame);
  }

  private writeError(error: Error, frame: Frame | undefined): void {
    const message = messageOf(error).replaceAll('\0', '\ufffd').slice(0, 2000);
    const receipt = frame?.headers.get('receipt');
    const headers = { message, 'content-type': 'text/plain', ...(receipt !== undefined && { 'receipt-id': receipt }) };
    this.answer('ERROR', headers, Buffer.from(message));
  }

  private answer(command: string, headers: Record<string, string>, body = NO_BODY): void {
    this.write({ command, headers: new Map(Object.entries(headers)), body });
  }

  private write(frame: Frame): void {
    this.peer.writeFrame((writer) => writeFrame(writer, frame, this.parser.version));
  }
}
