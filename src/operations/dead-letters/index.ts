export { filterDeadLetters, type Group, groupDeadLetters } from './groups';
export { compilePatches, partsOf } from './parts';
export { type DeadLetter, type DeadLetters, readDeadLetters, readPastBrowseLimit } from './read';
