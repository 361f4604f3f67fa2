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
  /** It has attached or detached. */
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
   * Runs `setUp` now, if attached, and after every later attachment, since a new broker remembers no follower.
   * A broker that goes away meanwhile makes it fail, which the connection's state already tells.
   */
  onEveryAttachment(setUp: () => Promise<unknown>): Disposable {
    const run = (): void => {
      if (this.attached) setUp().catch(() => {});
    };
    run();
    return this.onDidChange(run);
  }

  /** For the connection that owns this. */
  use(socket: ControlSocket | undefined): void {
    if (socket === this.socket) return;
    this.socket = socket;
    this.changed.fire();
  }

  /** For the connection that owns this. */
  readonly deliver = (method: string, params: unknown): void => this.notified.fire({ method, params });
}
