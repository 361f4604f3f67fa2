// The part of the sax package that we use. It comes without types.
declare module 'sax' {
  interface Parser {
    /** From 0. */
    line: number;
    onopentag(tag: { name: string }): void;
    onclosetag(): void;
    ontext(text: string): void;
    oncdata(text: string): void;
    ondoctype(): void;
    onerror(error: Error): void;
    write(xml: string): this;
    close(): void;
  }
  const sax: { parser(strict: boolean, options: { strictEntities: boolean }): Parser };
  export default sax;
}
