// Message files. Text is parsed into fields, and fields are made into messages; export goes the other way.

export { loadBodyFile } from './body-file';
export * from './fields';
export { messagesOf, problemAt, problemsOf } from './messages';
export { PLACEHOLDERS, Placeholders } from './placeholders';
export { readMessageFile } from './read';
export { toFields } from './to-fields';
export { type FileMessage, toMessage } from './to-message';
export { FORMAT_VERSION } from './yaml/keys';
export { parseMessageFile, type YamlDocument } from './yaml/parse';
export { replaceMessage } from './yaml/replace';
export { formatMessage } from './yaml/write';
