import type { Feature } from './feature';

export const deadLetters = { commands: {} } satisfies Feature;
