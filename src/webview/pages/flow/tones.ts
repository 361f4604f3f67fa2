import type { HopTone } from '../../../jms/flows';

/** Colour alone does not tell how a hop or flow stands. */
export const TONE_ICONS: Record<HopTone, string> = {
  done: 'pass',
  active: 'play-circle',
  stopped: 'watch',
  failed: 'error',
};
