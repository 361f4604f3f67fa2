// A broker's keys start again after a restart, and a page on screen may be older than that. So a key that is handed
// out also names the broker's run. Otherwise deleting by key could hit another message.

export function publicKey(brokerId: string, key: number): string {
  return `${brokerId.slice(-8)}.${key}`;
}

/** Undefined for a key from another run. */
export function privateKey(brokerId: string, text: string): number | undefined {
  const key = Number(text.split('.').at(-1));
  return publicKey(brokerId, key) === text ? key : undefined;
}
