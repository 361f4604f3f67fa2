/** The signals that ask a process to end. SIGHUP is a closed terminal, and SIGBREAK is Ctrl+Break on Windows. */
export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK'] as const;
