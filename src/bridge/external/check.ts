import type { CallOptions } from '../endpoint';
import { ExternalConnection } from './connection';
import type { Passwords, Profile } from './profile';

export interface CheckResult {
  /** Such as "ActiveMQ Classic 6.2.8". */
  server: string;
  protocol: string;
  /** Where its counts come from. */
  source: string;
  /** Something that was set up does not work, though messaging does. */
  problem: string | undefined;
  /** What is missing, and how to get it. */
  hint: string | undefined;
}

/** Connects apart from any open connection, looks once, and leaves. It fails as `connect` does. */
export async function checkConnection(
  profile: Profile,
  passwords: Passwords,
  options: CallOptions = {},
): Promise<CheckResult> {
  const connection = new ExternalConnection(profile, () => Promise.resolve(passwords));
  try {
    await connection.connect(options);
    const { server, messaging, management } = connection;
    // A failure becomes the problem.
    await management.overview(options).catch(() => options.signal?.throwIfAborted());
    return {
      server: server && server.product !== 'unknown' ? `${server.product} ${server.version ?? ''}`.trim() : 'a server',
      protocol: messaging.protocol,
      source: management.source,
      problem: management.problem,
      hint: management.whyNot('destinations') ?? management.whyNot('counts'),
    };
  } finally {
    await connection.dispose();
  }
}
