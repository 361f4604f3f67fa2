import type { Handlers } from './command';
import type { deadLetters as feature } from './manifest/dead-letters';

export const deadLetterCommands: Handlers<typeof feature> = {};
