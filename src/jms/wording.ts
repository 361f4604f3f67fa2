/** `1,250`. It avoids Intl, which loads a locale on first use and is several times slower on each later call. */
export function formatNumber(value: number): string {
  if (Math.abs(value) < 1000) return `${value}`;
  return `${value}`.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

/** `1 message`, `1,250 messages`. */
export function counted(count: number, noun = 'message'): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}
