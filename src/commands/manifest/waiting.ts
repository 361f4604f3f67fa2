import type { Feature } from './feature';

export const waiting = { commands: {} } satisfies Feature;
