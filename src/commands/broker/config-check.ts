import type { StartOptions } from '../../bridge/embedded/connection';
import { checkLike } from '../../broker/config/configuration';
import { type ConfigSource, loadConfiguration } from '../../broker/config/read';

/** Throws what the broker would throw at its start. */
export async function checkConfig(source: ConfigSource, options: StartOptions): Promise<void> {
  checkLike(options.like, await loadConfiguration(source, options));
}
