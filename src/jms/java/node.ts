// Webview pages import these types, so this file must not depend on Node.js.

/** One line of a serialized object shown as a tree. Safe to pass as JSON. */
export interface JavaNode {
  /** The field's name, an index such as `[0]`, or a map's key. Empty for the root. */
  name: string;
  /** As Java source writes it: `int`, `java.lang.String[]`. Empty for null and for a note on what is left out. */
  type: string;
  /** The value, or a remark such as `3 items`. A string comes without quotes. */
  text?: string;
  children?: JavaNode[];
}

/** An ObjectMessage's body: its tree or, failing that, why there is none. */
export type JavaView =
  | { className: string; root: JavaNode; problem?: undefined }
  | { className: string | undefined; root?: undefined; problem: string };
