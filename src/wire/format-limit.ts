import { MiB } from '../jms/limits';

/** Never rounds, since a user compares the result with a frame's size. */
export function formatLimit(bytes: number): string {
  return bytes % MiB === 0 ? `${bytes / MiB} MiB` : `${bytes} bytes`;
}
