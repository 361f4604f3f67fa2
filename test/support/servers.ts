// The real brokers that tests compare ours with and connect to. All listen on loopback only.
export * from './servers/activemq.ts';
export * from './servers/artemis.ts';
export * from './servers/certificates.ts';
