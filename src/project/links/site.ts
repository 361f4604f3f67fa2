import type { Call, ClassFacts, Expression, Method, Scope, Span } from './facts';
import type { PlaceKind, Role } from './place';
import type { Project } from './project';
import type { Value } from './values';

/** Finds the sites among the calls whose whole name matches `names`. */
export interface CallRecogniser {
  names: RegExp;
  sitesOf: (project: Project, call: Call) => Site[];
}

/** Code that a framework's recogniser has found to send or listen, before the settings are applied to its names. */
export interface Site {
  role: Role;
  /** The offset whose line is the place's. */
  at: number;
  scope: Scope;
  /** The code that gives the destination. */
  written: Span;
  values: Value[];
  /** The kind of a value that is only a name. A text is `true` for a topic, once its placeholders are filled in. */
  domain?: PlaceKind | { isTopic: string[]; resolvesBeanNames?: boolean };
  /** Set if the values are Camel's URIs, with the schemes that mean JMS. */
  schemes?: string[];
  selector?: Value[];
  subscription?: Value[];
  /** The method that gets each message, or else where the code that does starts. */
  listener?: Method | Pick<Span, 'scope' | 'from'>;
  /** The factory of a listener's container, which may have the converter. */
  factory?: Expression;
  /** Overrides the class and method of `scope`, for an annotation on either. */
  owner?: ClassFacts;
  method?: Method;
}
