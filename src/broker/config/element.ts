import { ConfigError, type Position, type ReportEntry, type Verdict } from './report';

/** An attribute's value or an element's text, as it stands in the file. */
export interface RawValue {
  text: string;
  position: Position;
}

/** Replaces the placeholders in a value. Throws a ConfigError. */
export type Resolve = (value: RawValue) => string;

interface Judgement {
  verdict: Verdict;
  reason?: string;
}

const APPLIED: Judgement = { verdict: 'applied' };
const UNREAD: Judgement = { verdict: 'missing', reason: 'The embedded broker does not implement it.' };
const UNREAD_ACCESS: Judgement = {
  verdict: 'refused',
  reason: 'It is part of a rule about access, and the embedded broker cannot apply it.',
};

/**
 * An element of a configuration file. What a reader takes from it counts as applied, unless the reader gives another
 * verdict. What no reader takes is reported as missing, so nothing is silently ignored.
 */
export class ConfigElement {
  /** Without its namespace prefix. */
  name: string;
  readonly position: Position;
  /** The file's own content. Only code that rewrites the tree uses these three, because using them records nothing. */
  readonly attributes = new Map<string, RawValue>();
  elements: ConfigElement[] = [];
  content: RawValue | undefined;

  readonly #resolve: Resolve;
  #judgement: Judgement | undefined;
  readonly #attributeJudgements = new Map<string, Judgement>();
  #governsAccess = false;

  constructor(name: string, position: Position, resolve: Resolve) {
    this.name = name;
    this.position = position;
    this.#resolve = resolve;
  }

  /** The children with one of these names. */
  children(...names: string[]): ConfigElement[] {
    return this.elements.filter(({ name }) => names.includes(name)).map((child) => child.applied());
  }

  /** A child that may appear once. Of several the last counts, as in Spring. */
  child(name: string): ConfigElement | undefined {
    const all = this.children(name);
    for (const earlier of all.slice(0, -1)) earlier.noEffect(`A later <${name}> replaces it.`);
    return all.at(-1);
  }

  /** Follows a path of single children, and returns those of the last one that have one of the names. */
  list(path: string[], ...names: string[]): ConfigElement[] {
    const [first, ...rest] = path;
    return first === undefined ? this.children(...names) : (this.child(first)?.list(rest, ...names) ?? []);
  }

  /** Whether the attribute is there. Asking does not count as reading it. */
  has(attribute: string): boolean {
    return this.attributes.has(attribute);
  }

  /** The element's own text, trimmed, with its placeholders replaced. */
  text(): string {
    return this.content ? this.#resolve(this.content).trim() : '';
  }

  /** An attribute's value with its placeholders replaced. */
  string(attribute: string): string | undefined {
    const value = this.attributes.get(attribute);
    if (!value) return undefined;
    if (!this.#attributeJudgements.has(attribute)) this.#attributeJudgements.set(attribute, APPLIED);
    return this.#resolve(value);
  }

  required(attribute: string): string {
    const value = this.string(attribute);
    if (!value) throw this.error(`<${this.name}> needs ${attribute}.`, attribute);
    return value;
  }

  boolean(attribute: string): boolean | undefined {
    return this.#converted(attribute, 'true or false', (text) => {
      if (/^(true|on|yes|1)$/i.test(text)) return true;
      return /^(false|off|no|0)$/i.test(text) ? false : undefined;
    });
  }

  /** A whole number, decimal or hexadecimal. */
  integer(attribute: string): number | undefined {
    return this.#converted(attribute, 'a whole number', (text) => {
      const [, sign, hexadecimal] = /^(-?)(?:0x|#)([\da-f]+)$/i.exec(text) ?? [];
      if (hexadecimal) return parseInt(sign + hexadecimal, 16);
      return /^[+-]?\d+$/.test(text) ? Number(text) : undefined;
    });
  }

  decimal(attribute: string): number | undefined {
    return this.#converted(attribute, 'a number', (text) =>
      /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?[df]?$/i.test(text) ? parseFloat(text) : undefined,
    );
  }

  /** A size such as `1024`, `64 mb` or `1G`, in bytes. */
  bytes(attribute: string): number | undefined {
    return this.#converted(attribute, 'a size, as in "64 mb"', (text) => {
      const [, digits, unit = ''] = /^(-?\d+)\s*([kmg])?b?$/i.exec(text) ?? [];
      return digits === undefined
        ? undefined
        : Number(digits) * 1024 ** ['', 'k', 'm', 'g'].indexOf(unit.toLowerCase());
    });
  }

  #converted<T>(attribute: string, expected: string, convert: (text: string) => T | undefined): T | undefined {
    const text = this.string(attribute);
    if (text === undefined) return undefined;
    const value = convert(text.trim());
    // The error does not quote the value, which a placeholder may have taken from a file of passwords.
    if (value === undefined) throw this.error(`${attribute} must be ${expected}.`, attribute);
    return value;
  }

  // Each verdict is on the element with all that it contains or, if attributes are named, on those that it has of them.

  /** A reason says how the result differs in a detail. */
  applied(reason?: string, ...attributes: string[]): this {
    if (reason !== undefined) return this.#judge({ verdict: 'applied', reason }, attributes);
    this.#judgement ??= APPLIED;
    return this;
  }

  /** No application can tell the difference. */
  noEffect(reason: string, ...attributes: string[]): this {
    return this.#judge({ verdict: 'no-effect', reason }, attributes);
  }

  /** An application can behave differently on the real broker. */
  missing(reason: string, ...attributes: string[]): this {
    return this.#judge({ verdict: 'missing', reason }, attributes);
  }

  /** The broker must not start without it. */
  refuse(reason: string, ...attributes: string[]): this {
    return this.#judge({ verdict: 'refused', reason }, attributes);
  }

  #judge(judgement: Judgement, attributes: string[]): this {
    // No later verdict may lift a refusal.
    if (attributes.length === 0 && this.#judgement?.verdict !== 'refused') this.#judgement = judgement;
    for (const attribute of attributes) this.#attributeJudgements.set(attribute, judgement);
    return this;
  }

  /** Whatever no reader takes from this element, at any depth, refuses the start. */
  governsAccess(): this {
    for (const element of this.descendants()) element.#governsAccess = true;
    return this;
  }

  /** This element and all below it, each once. Asking records nothing. */
  descendants(): ConfigElement[] {
    const found = new Set<ConfigElement>([this]);
    for (const element of found) for (const child of element.elements) found.add(child);
    return [...found];
  }

  /** Whether a reader has taken the attribute or given a verdict on it. */
  hasJudged(attribute: string): boolean {
    return this.#attributeJudgements.has(attribute);
  }

  /** Whether a reader has taken the element or given a verdict on it. */
  get judged(): boolean {
    return this.#judgement !== undefined;
  }

  /** An error to throw, at the attribute if the element has it. The cause must not quote a password. */
  error(cause: string, attribute = ''): ConfigError {
    return new ConfigError(this.attributes.get(attribute)?.position ?? this.position, cause);
  }

  /** The verdicts on this element and what it contains. An element that several others refer to appears once. */
  report(seen = new Set<ConfigElement>()): ReportEntry[] {
    if (seen.has(this)) return [];
    seen.add(this);
    const unread = this.#governsAccess ? UNREAD_ACCESS : UNREAD;
    const own = { ...this.position, element: this.name, ...(this.#judgement ?? unread) };
    if (own.verdict !== 'applied') return [own];
    const attributes = [...this.attributes].map(([attribute, { position }]) => ({
      ...position,
      element: this.name,
      attribute,
      ...(this.#attributeJudgements.get(attribute) ?? unread),
    }));
    return [own, ...attributes, ...this.elements.flatMap((child) => child.report(seen))];
  }
}
