/** A broker that a project is set up for. */
export interface ProjectBroker {
  /** The URL as written, with its placeholders resolved where possible. It may hold a password. */
  url: string;
  userName?: string | undefined;
  password?: string | undefined;
  profile?: string | undefined;
  /** The service that runs it, in a compose file. */
  service?: string;
  file: string;
}
