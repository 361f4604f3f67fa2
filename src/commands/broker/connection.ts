import { EmbeddedConnection } from '../../bridge/embedded/connection';
import type { BrokerIdentity } from '../../broker/control/protocol';
import { integerSetting } from '../settings';

/** The embedded broker's connection, which also knows what the window's settings say of the broker. */
export class ConfiguredConnection extends EmbeddedConnection {
  readonly startable = true;

  /** A stopped broker's URL is the one it will have. */
  override get url(): string {
    if (this.identity) return super.url;
    return ifValid(() => `tcp://127.0.0.1:${integerSetting('jms.broker.openWirePort')}`) ?? super.url;
  }

  get config(): BrokerIdentity['config'] {
    return this.identity?.config;
  }
}

/** An invalid setting is reported when the broker starts. It must not keep a row from being drawn. */
function ifValid<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
