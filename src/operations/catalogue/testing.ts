import type { Operation } from './operation';

/** The operations that tests need: waiting, resetting, stubs, faults and breakpoints. */
export const TESTING_OPERATIONS: Operation[] = [];
