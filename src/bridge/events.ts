export interface Disposable {
  dispose(): void;
}

/** The shape of `vscode.Event`, for the layers that cannot import it. */
export type Event<T> = (listener: (value: T) => void) => Disposable;

export class Emitter<T = void> {
  private readonly listeners = new Set<(value: T) => void>();

  readonly event: Event<T> = (listener) => {
    this.listeners.add(listener);
    return { dispose: () => void this.listeners.delete(listener) };
  };

  fire(value: T): void {
    for (const listener of [...this.listeners]) listener(value);
  }
}
