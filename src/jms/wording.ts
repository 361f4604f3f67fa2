/** `1,250`. Without Intl, whose first use loads a locale, and each later one costs several times this. */
export function formatNumber(value: number): string {
  if (Math.abs(value) < 1000) return `${value}`;
  return `${value}`.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

/** `1 message`, `1,250 messages`. */
export function counted(count: number, noun = 'message'): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}
