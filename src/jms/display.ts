import type { BodyType } from './message';

// Sizes and times as the pages show them. Search uses the same functions, so that it finds what is on screen.

export function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 * 1024 ? `${(bytes / 1024).toFixed(1)} KB` : `${(bytes / 1024 / 1024).toFixed(1)} MB`;
}

/** A body's size for display. It leaves out the four length bytes that are stored in front of a text. */
export function formatBodySize({ bodyType, bodyBytes }: { bodyType: BodyType; bodyBytes: number }): string {
  return formatSize(bodyType === 'text' ? Math.max(bodyBytes - 4, 0) : bodyBytes);
}

/** Local time, as 2025-03-01 14:05:09.120. */
export function formatTime(epochMs: number): string {
  const local = new Date(epochMs - new Date(epochMs).getTimezoneOffset() * 60_000);
  return Number.isNaN(local.getTime()) ? String(epochMs) : local.toISOString().slice(0, -1).replace('T', ' ');
}
