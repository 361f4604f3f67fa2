import { Worker } from 'node:worker_threads';
import type { NameSlot, Place, Position, SkippedFile, TestMessage } from './place';
import type { Reply, Request, Requests } from './worker';

/**
 * A folder's index in a worker thread, so that parsing never blocks the editor. The worker runs the command line's
 * bundle, which has the parsers already. Files are relative to the folder, with forward slashes.
 */
export class LinksClient {
  /** Resolves once the folder is indexed. */
  readonly ready: Promise<SkippedFile[]>;
  private readonly worker: Worker;
  private readonly byFile = new Map<string, Place[]>();
  private readonly waiting = new Map<number, PromiseWithResolvers<unknown>>();
  private all: Place[] | undefined;
  private readonly changed: string[] = [];
  private lastId = 0;
  private failure: Error | undefined;

  constructor(
    cliPath: string,
    folder: string,
    private readonly onChange: (files: string[]) => void,
  ) {
    this.worker = new Worker(cliPath, { argv: ['links-worker', folder], execArgv: [] });
    this.worker.on('message', (reply: Reply) => this.receive(reply));
    this.worker.on('error', (error: Error) => this.fail(error));
    this.worker.on('exit', () => this.fail(new Error('The index of the code has stopped.')));
    this.ready = this.request('reread', '');
    // Whoever awaits it still gets the failure.
    this.ready.catch(() => {});
  }

  /** The same array until something changes. */
  places(): Place[] {
    return (this.all ??= [...this.byFile.keys()].sort().flatMap((file) => this.placesIn(file)));
  }

  placesIn(file: string): Place[] {
    return this.byFile.get(file) ?? [];
  }

  /** Uses the editor's text in place of the file, until `reread` of that file. */
  setText(file: string, text: string): Promise<void> {
    return this.request('setText', file, text);
  }

  /** Reads a file or a folder from the disk again. One that is gone is removed. */
  async reread(fileOrFolder: string): Promise<void> {
    await this.request('reread', fileOrFolder);
  }

  nameSlotAt(file: string, position: Position): Promise<NameSlot | undefined> {
    return this.request('nameSlotAt', file, position);
  }

  testMessageFor(place: Place): Promise<TestMessage> {
    return this.request('testMessageFor', place);
  }

  fileOfClass(className: string, fileName?: string): Promise<string | undefined> {
    return this.request('fileOfClass', className, fileName);
  }

  /** Requests that are under way are rejected. */
  dispose(): void {
    void this.worker.terminate();
  }

  private request<Name extends keyof Requests>(
    name: Name,
    ...args: Parameters<Requests[Name]>
  ): Promise<ReturnType<Requests[Name]>> {
    if (this.failure) return Promise.reject(this.failure);
    const answer = Promise.withResolvers<unknown>();
    this.waiting.set(++this.lastId, answer);
    this.worker.postMessage({ id: this.lastId, name, args } satisfies Request);
    return answer.promise as Promise<ReturnType<Requests[Name]>>;
  }

  private receive(reply: Reply): void {
    if ('changed' in reply) {
      for (const [file, places] of reply.changed) {
        if (places.length > 0) this.byFile.set(file, places);
        else this.byFile.delete(file);
        this.changed.push(file);
      }
      this.all = undefined;
      return;
    }
    const answer = this.waiting.get(reply.id);
    this.waiting.delete(reply.id);
    if (reply.error === undefined) answer?.resolve(reply.result);
    else answer?.reject(new Error(reply.error));
    if (this.changed.length > 0) this.onChange(this.changed.splice(0));
  }

  private fail(error: Error): void {
    this.failure ??= error;
    for (const answer of this.waiting.values()) answer.reject(this.failure);
    this.waiting.clear();
  }
}
