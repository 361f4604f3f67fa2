// What the Spring add-on tells of an application's listeners. All of it is safe to pass as JSON. Every text is plain,
// and was chosen by the application.

/**
 * How the add-on recognises a broker that takes its reports. Over OpenWire this is BrokerInfo's `networkProperties`, and
 * a report is a ControlCommand. Over Core the node id begins with it, and a report is session metadata of this key.
 */
export const REPORTS_MARK = 'jms-workbench-reports';

export interface ListenerMethod {
  /** The binary name, such as `com.acme.Outer$Inner`. */
  className: string;
  /** Null for a lambda, whose class is the one that it is written in. */
  method: string | null;
}

export interface StackFrame {
  className: string;
  method: string;
  file: string | null;
  line: number | null;
}

export interface Thrown {
  className: string;
  message: string | null;
  frames: StackFrame[];
  /** How many further frames were left out. */
  omitted: number;
}

/** The exception that a listener threw, followed by its causes. */
export type ExceptionChain = [Thrown, ...Thrown[]];

const withoutPackage = (className: string): string => className.slice(className.lastIndexOf('.') + 1);

/** `Billing.charge`, or with its package `com.acme.Billing.charge`. */
export function describeListener({ className, method }: ListenerMethod, withPackage = false): string {
  const name = withPackage ? className : withoutPackage(className);
  return method === null ? `a lambda in ${name}` : `${name}.${method}`;
}

/** As Java's `Throwable.toString`. */
export function describeThrown({ className, message }: Thrown): string {
  return message === null ? className : `${className}: ${message}`;
}

function describeFrame({ className, method, file, line }: StackFrame): string {
  return `${className}.${method}(${file === null ? 'Unknown Source' : line === null ? file : `${file}:${line}`})`;
}

/** A stack trace as Java prints it, by default only the top of each exception's. Each exception's message is put on one line. */
export function stackLines(chain: ExceptionChain, mostFrames = 8): string[] {
  return chain.flatMap((thrown, index) => {
    const shown = thrown.frames.slice(0, mostFrames);
    const omitted = thrown.omitted + thrown.frames.length - shown.length;
    return [
      `${index > 0 ? 'Caused by: ' : ''}${describeThrown(thrown).replace(/[\s\p{Cc}]+/gu, ' ')}`,
      ...shown.map((frame) => `  at ${describeFrame(frame)}`),
      ...(omitted > 0 ? [`  ... ${omitted} more`] : []),
    ];
  });
}
