// What the index tells of the code, as plain data. Lines and columns count from 1, and paths have forward slashes.

export type Role = 'sends' | 'listens';
export type PlaceKind = 'queue' | 'topic' | 'unknown';

export interface Position {
  line: number;
  column: number;
}

/** `end` is just after the last character. */
export interface Range {
  start: Position;
  end: Position;
}

export interface SourceLine {
  file: string;
  line: number;
}

/**
 * Code that sends to or listens on one destination. A line with several destinations, such as a composite name or a
 * method that its callers give different names, has a place for each.
 */
export interface Place extends SourceLine {
  /** The bare name, as in `orders`, with the profiles that the settings activate. Null if it cannot be resolved. */
  destination: string | null;
  role: Role;
  kind: PlaceKind;
  /** The code that gives the destination, on one line and cut to 200 characters. */
  expression: string;
  /** Where `expression` is in `file`. */
  range: Range;
  /** By profile, the names that differ from `destination`. */
  profiles?: Record<string, string>;
  /** Set if the code looks the destination up. `destination` is this name too, unless the project maps it to another. */
  jndiName?: string;
  /** The calls that pass the name, if it is a parameter of the method that sends or listens. */
  callers?: SourceLine[];
  /** With its package, and with `$` before a nested class, as in a stack trace. */
  className?: string;
  method?: string;
  /** The first statement of the code that gets each message, which may be in another file. */
  body?: SourceLine;
  selector?: string;
  subscription?: string;
  /** The type of a listener method's payload parameter, as it is written. */
  parameterType?: string;
  /** The folder of the Maven or Gradle module. */
  module: string;
  /** `spring.application.name` or its like, or else the name of the module's folder. */
  application: string;
  /** Set for code under src/test and its like. */
  inTest?: true;
}

/** A string in which a destination's name is being written. */
export interface NameSlot {
  /** What a completion replaces: the name without its quotes, or a Camel URI's scheme and options. */
  range: Range;
  role: Role;
  kind: PlaceKind;
}

/** A message that a listener could read. */
export interface TestMessage {
  /** Indented JSON for the parameter's class. Undefined if the listener takes text, bytes or a JMS message. */
  json?: string;
  /** The property from which the application's converter reads the class, with its value. */
  typeProperty?: { name: string; value: string };
  /** The type of message that the listener's parameter needs. `object` means Java serialization. */
  bodyType: 'text' | 'bytes' | 'map' | 'object';
}

export interface LinkWarning {
  problem: 'near-miss' | 'queue-and-topic';
  place: Place;
  /** A place on the other side. */
  other: Place;
  /** Whole sentences. */
  text: string;
}

/** A file or folder that was not read, or not to its end. */
export interface SkippedFile {
  file: string;
  /** A whole sentence. */
  reason: string;
}
