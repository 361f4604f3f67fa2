/** `1 message`, `1,250 messages`. */
export function counted(count: number, noun = 'message'): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}
