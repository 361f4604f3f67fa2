import type { ControlNotifications } from '../../broker/control/protocol';
import { ConnectError } from '../endpoint';
import { type Disposable, Emitter } from '../events';
import type { ControlMethod, ControlSocket, ParamsOf, RequestOptions, ResultOf } from './control-socket';

export const NOT_RUNNING = 'The embedded broker is not running. Start it first.';

/** The embedded broker's control protocol. The object and its listeners outlive restarts. */
export class Control {
  private socket: ControlSocket | undefined;
  private readonly notified = new Emitter<{ method: string; params: unknown }>();
  private readonly changed = new Emitter();
  /** Fires on attaching to a broker, and on detaching from it. */
  readonly onDidChange = this.changed.event;

  get attached(): boolean {
    return this.socket !== undefined;
  }

  async request<M extends ControlMethod>(
    method: M,
    params: ParamsOf<M>,
    options?: RequestOptions,
  ): Promise<ResultOf<M>> {
    if (!this.socket) throw new ConnectError('lost', NOT_RUNNING);
    return this.socket.request(method, params, options);
  }

  on<N extends keyof ControlNotifications>(name: N, listener: (params: ControlNotifications[N]) => void): Disposable {
    return this.notified.event(({ method, params }) => {
      if (method === name) listener(params as ControlNotifications[N]);
    });
  }

  /**
   * Runs `setUp` now, if attached, and after every later attach, since a new broker has no listeners registered. If the
   * broker stops meanwhile `setUp` fails, which is ignored because the connection's state shows it.
   */
  onEveryAttachment(setUp: () => Promise<unknown>): Disposable {
    const run = (): void => {
      if (this.attached) setUp().catch(() => {});
    };
    run();
    return this.onDidChange(run);
  }

  /** Sets the current socket. Only the `EmbeddedConnection` that owns this object calls it. */
  use(socket: ControlSocket | undefined): void {
    if (socket === this.socket) return;
    this.socket = socket;
    this.changed.fire();
  }

  /** Passes a notification to the listeners. Only the `EmbeddedConnection` that owns this object uses it. */
  readonly deliver = (method: string, params: unknown): void => this.notified.fire({ method, params });
}
