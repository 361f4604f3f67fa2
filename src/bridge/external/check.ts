import type { CallOptions } from '../endpoint';
import { ExternalConnection } from './connection';
import type { Passwords, Profile } from './profile';

export interface CheckResult {
  /** Such as "ActiveMQ Classic 6.2.8". */
  server: string;
  protocol: string;
  /** Where the broker's counts come from. */
  source: string;
  /** Set if messaging works but something else that was configured does not. */
  problem: string | undefined;
  /** True if the problem is Jolokia's login. */
  jolokiaRefused: boolean;
  /** What is missing, and how to get it. */
  hint: string | undefined;
}

/** Tests a profile on a separate connection, reads one overview and disconnects. It fails as `connect` does. */
export async function checkConnection(
  profile: Profile,
  passwords: Passwords,
  options: CallOptions = {},
): Promise<CheckResult> {
  const connection = new ExternalConnection(profile, () => Promise.resolve(passwords));
  try {
    await connection.connect(options);
    const { server, messaging, management } = connection;
    // A failure here is reported through `management.problem`.
    await management.overview(options).catch(() => options.signal?.throwIfAborted());
    return {
      server: server && server.product !== 'unknown' ? `${server.product} ${server.version ?? ''}`.trim() : 'a server',
      protocol: messaging.protocol,
      source: management.source,
      problem: management.problem,
      jolokiaRefused: management.jolokiaRefused,
      hint: management.whyNot('destinations') ?? management.whyNot('counts'),
    };
  } finally {
    await connection.dispose();
  }
}
