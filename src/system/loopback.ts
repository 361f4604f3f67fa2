/** Whether a host name or address stays on this machine. */
export function isLoopbackHost(host: string): boolean {
  return /^(localhost|::1|(::ffff:)?127(\.\d+){3})$/i.test(host);
}
