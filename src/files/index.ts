// Message files. Text is parsed into fields, and fields are made into messages; export goes the other way.

export { loadBodyFile } from './body-file';
export * from './fields';
export { messageFileName } from './file-name';
export { fileInput, type MessageInput, textInput } from './input';
export { messagesOf, problemAt, problemsOf } from './messages';
export { PLACEHOLDERS, Placeholders } from '../jms/placeholders';
export { readDestination } from './scalars';
export { toFields } from './to-fields';
export { type FileMessage, toMessage } from './to-message';
export { FileExistsError, writeWholeFile } from './whole-file';
export { FORMAT_VERSION } from './yaml/keys';
export { parseMessageFile, type YamlDocument } from './yaml/parse';
export { replaceMessage } from './yaml/replace';
export { formatComment, formatMessage, formatMessageInParts } from './yaml/write';
