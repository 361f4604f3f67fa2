// What both kinds of file are told about the parts that no reader applies.

export const JMX = 'There is no JMX here.';
export const STORE = 'The broker has its own store, in its own data folder.';
export const MEMORY = 'The broker has its own limits on memory and disk.';
export const PROCESS = 'It is about the threads, start or end of a Java broker.';
export const NETWORK = 'The broker never connects to another, so no message comes from there or goes there.';
export const LOGGING = 'It only writes a log. The debugger’s timeline shows the same events.';
export const SEVERAL_BROKERS = 'It matters only between several brokers.';

/** A plugin with such a name is taken to decide who may do what. */
export const ABOUT_ACCESS =
  /auth(?!or(?!i[sz]))|secur|jaas|ldap|shiro|login|access|permission|acl(?!e)|oidc|jwt|token|keycloak|(allow|white|black|deny)_?list|ipfilter/i;
