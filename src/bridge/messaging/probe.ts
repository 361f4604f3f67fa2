import type { CallOptions, Endpoint } from '../endpoint';
import type { Probe } from './messaging';
import { OpenWireLink } from './openwire/link';
import { StompLink } from './stomp/link';

/** Connects and logs in, and creates nothing on the broker. It fails with a `ConnectError`. */
export function probe(endpoint: Endpoint, options: CallOptions = {}): Promise<Probe> {
  return (endpoint.protocol === 'openwire' ? OpenWireLink : StompLink).open(endpoint, options);
}
