import path from 'node:path';
import type { Connection } from '../../bridge/connection';
import type { Disposable } from '../../bridge/events';
import { messageOf } from '../../jms/errors';
import type { Overview } from '../../jms/overview';
import type { Traffic } from '../../jms/traffic';
import { buildMap } from './build';
import type { RootedPlace } from './modules';
import { Rates } from './rates';
import type { SystemMap } from './system-map';

export interface Code {
  places: RootedPlace[];
  filesOfClass(className: string): Promise<string[]>;
}

/** Reads the map again and again. It follows a broker that is connected, and never connects or starts one. */
export class LiveMap implements Disposable {
  private readonly rates = new Rates();
  private followed: { connection: Connection; following?: Disposable; overview?: Overview } | undefined;

  /** `notes` are whole sentences on what the map cannot know. */
  async read(
    connection: Connection | undefined,
    code: Code,
    includeTests: boolean,
  ): Promise<{ map: SystemMap; notes: string[] }> {
    const notes: string[] = [];
    let overview: Overview | undefined;
    let traffic: Traffic | undefined;
    if (connection?.state.status === 'connected') {
      try {
        [overview, traffic] = await Promise.all([this.overviewOf(connection), connection.debugging?.traffic()]);
        notes.push(...limitsOf(connection, overview, traffic));
      } catch (error) {
        notes.push(`The traffic could not be read: ${messageOf(error)}`);
      }
    } else this.dispose();

    const programFiles = new Map<string, string[]>();
    for (const program of new Set(traffic?.applications.flatMap((each) => each.program ?? [])))
      programFiles.set(program, path.isAbsolute(program) ? [program] : await code.filesOfClass(program));
    const map = buildMap({ places: code.places, includeTests, overview, traffic, programFiles });
    return { map: this.rates.addTo(map, performance.now()), notes };
  }

  /** Stops following the broker until the next `read`, since following an external broker polls it. */
  dispose(): void {
    this.followed?.following?.dispose();
    this.followed = undefined;
  }

  private async overviewOf(connection: Connection): Promise<Overview> {
    if (this.followed?.connection !== connection) {
      this.dispose();
      const followed: LiveMap['followed'] = (this.followed = { connection });
      followed.following = connection.management.follow((overview) => (followed.overview = overview));
    }
    return this.followed.overview ?? connection.management.overview();
  }
}

function limitsOf({ name, management }: Connection, overview: Overview, traffic: Traffic | undefined): string[] {
  if (traffic) return traffic.complete ? [] : ['The broker has seen more links than it keeps, so some are missing.'];
  const clients = overview.clients
    ? `${name} tells only who is connected now, so earlier traffic is unknown.`
    : `${name} does not tell who is connected, so who sends and listens is known only from the code.`;
  return management.problem ? [clients, management.problem] : [clients];
}
