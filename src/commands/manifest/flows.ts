import type { Feature } from './feature';

export const flows = { commands: {} } satisfies Feature;
