import { ByteReader, malformed } from '../bytes';
import { limits } from '../limits';
import type { TypedValue } from '../values';

// The grammar in chapter 6 of the Java Object Serialization Specification. A stream describes its own classes, so
// it can be read without loading or running any.

/** Objects and arrays may be shared, and may contain themselves. */
export type JavaValue =
  TypedValue | JavaObject | JavaArray | { type: 'enum' | 'class'; className: string; name: string };

export interface JavaObject {
  type: 'object';
  className: string;
  /** One part for each class in the object's hierarchy, the most general first. */
  parts: ClassPart[];
}

export interface ClassPart {
  className: string;
  fields: Map<string, JavaValue>;
  /** What the class's own writeObject or writeExternal added: objects, and between them raw data. */
  objects: JavaValue[];
  data: Uint8Array[];
}

export interface JavaArray {
  type: 'array';
  className: string;
  length: number;
  /** A long array of primitives keeps only its first items. */
  items: JavaValue[];
}

interface ClassDescription {
  type: 'description';
  name: string;
  flags: number;
  fields: { code: string; name: string }[];
  parent: ClassDescription | undefined;
}

const STREAM_HEADER = 0xaced0005 | 0;
const FIRST_HANDLE = 0x7e0000;
const TAG = {
  null: 0x70,
  reference: 0x71,
  description: 0x72,
  object: 0x73,
  string: 0x74,
  array: 0x75,
  class: 0x76,
  block: 0x77,
  endBlock: 0x78,
  longBlock: 0x7a,
  exception: 0x7b,
  longString: 0x7c,
  proxy: 0x7d,
  enum: 0x7e,
} as const;
const FLAG = { writeMethod: 1, externalizable: 4, blockData: 8 } as const;
const PRIMITIVE_BYTES: Record<string, number> = { B: 1, Z: 1, C: 2, S: 2, I: 4, F: 4, J: 8, D: 8 };
const KEPT_PRIMITIVES = 1000;
/** Linked objects nest one level each, so this is looser than `limits.nesting`. */
const MAX_DEPTH = 500;

export class ObjectStream {
  /** The first class named, which is known even if the rest cannot be read. */
  firstClassName: string | undefined;
  private readonly reader: ByteReader;
  private readonly handles: (JavaValue | ClassDescription)[] = [];
  private depth = 0;
  private count = 0;

  constructor(bytes: Uint8Array) {
    this.reader = new ByteReader(bytes);
  }

  read(): JavaValue {
    if (this.reader.remaining < 4 || this.reader.int() !== STREAM_HEADER) {
      throw malformed('This is not Java serialization, which starts with ac ed 00 05.');
    }
    return this.value();
  }

  private value(): JavaValue {
    const content = this.content();
    return content.type === 'description'
      ? { type: 'class', className: 'java.lang.Class', name: content.name }
      : content;
  }

  private content(): JavaValue | ClassDescription {
    if (++this.depth > MAX_DEPTH) throw malformed(`Objects are nested more than ${MAX_DEPTH} deep.`);
    this.spend();
    const content = this.tagged(this.reader.byte());
    this.depth--;
    return content;
  }

  private tagged(tag: number): JavaValue | ClassDescription {
    const { reader } = this;
    switch (tag) {
      case TAG.null:
        return { type: 'null' };
      case TAG.reference: {
        const earlier = this.handles[reader.int() - FIRST_HANDLE];
        if (!earlier) throw malformed('The stream refers to an object that it does not hold.');
        return earlier;
      }
      case TAG.string:
        return this.remember({ type: 'string', value: reader.shortUtf() });
      case TAG.longString:
        return this.remember({ type: 'string', value: reader.utf(Number(reader.long())) });
      case TAG.description:
      case TAG.proxy:
        return this.newDescription(tag === TAG.proxy);
      case TAG.class:
        return this.remember({ type: 'class', className: 'java.lang.Class', name: this.description().name });
      case TAG.enum: {
        const constant = this.remember({ type: 'enum' as const, className: this.description().name, name: '' });
        const name = this.value();
        if (name.type !== 'string') throw malformed(`A constant of ${constant.className} has no name.`);
        return Object.assign(constant, { name: name.value });
      }
      case TAG.array:
        return this.array(this.description().name);
      case TAG.object:
        return this.object(this.description());
      case TAG.exception:
        throw malformed('The sender failed while it serialized the object.');
      default:
        throw malformed(`Byte ${reader.offset - 1} starts no object; a class may write itself in a way of its own.`);
    }
  }

  private description(): ClassDescription {
    const content = this.content();
    if (content.type !== 'description') throw malformed('An object has no class.');
    return content;
  }

  private newDescription(isProxy: boolean): ClassDescription {
    const { reader } = this;
    const made = this.remember<ClassDescription>({
      type: 'description',
      name: '',
      flags: 0,
      fields: [],
      parent: undefined,
    });
    made.name = isProxy
      ? `proxy of ${this.repeat(reader.int(), () => reader.shortUtf()).join(', ')}`
      : reader.shortUtf();
    this.firstClassName ??= made.name;
    if (!isProxy) {
      reader.skip(8); // serialVersionUID
      made.flags = reader.byte();
      made.fields = this.repeat(reader.short(), () => {
        const field = { code: String.fromCharCode(reader.byte()), name: reader.shortUtf() };
        if (!PRIMITIVE_BYTES[field.code]) this.content(); // The field's declared type.
        return field;
      });
    }
    this.additions({ objects: [], data: [] });
    const parent = this.content();
    if (parent.type === 'description') made.parent = parent;
    return made;
  }

  private array(className: string): JavaValue {
    const length = this.reader.int();
    if (className === '[B') return this.remember({ type: 'bytes', value: this.reader.bytes(length) });
    const array = this.remember<JavaArray>({ type: 'array', className, length, items: [] });
    const code = className.charAt(1);
    const size = PRIMITIVE_BYTES[code];
    array.items = this.repeat(size ? Math.min(length, KEPT_PRIMITIVES) : length, () => this.field(code));
    if (size) this.reader.skip((length - array.items.length) * size);
    return array;
  }

  private object(description: ClassDescription): JavaObject {
    const object = this.remember<JavaObject>({ type: 'object', className: description.name, parts: [] });
    const external = description.flags & FLAG.externalizable;
    if (external && !(description.flags & FLAG.blockData)) {
      throw malformed(`Only ${description.name} itself can read the data it wrote.`);
    }
    const lineage = [description];
    for (let { parent } = description; parent && !external; parent = parent.parent) {
      if (lineage.unshift(parent) > limits.nesting) throw malformed(`${description.name} has too many superclasses.`);
    }
    for (const { name, flags, fields } of lineage) {
      this.spend(1 + fields.length);
      const part: ClassPart = { className: name, fields: new Map(), objects: [], data: [] };
      object.parts.push(part);
      for (const field of fields) part.fields.set(field.name, this.field(field.code));
      if (external || flags & FLAG.writeMethod) this.additions(part);
    }
    return object;
  }

  private additions({ objects, data }: Pick<ClassPart, 'objects' | 'data'>): void {
    const { reader } = this;
    for (let tag = reader.byte(); tag !== TAG.endBlock; tag = reader.byte()) {
      if (tag === TAG.block || tag === TAG.longBlock) {
        this.spend();
        data.push(reader.bytes(tag === TAG.block ? reader.byte() & 0xff : reader.int()));
      } else {
        reader.offset--;
        objects.push(this.value());
      }
    }
  }

  private field(code: string): JavaValue {
    const { reader } = this;
    switch (code) {
      case 'Z':
        return { type: 'boolean', value: reader.boolean() };
      case 'B':
        return { type: 'byte', value: reader.byte() };
      case 'C':
        return { type: 'char', value: String.fromCharCode(reader.unsignedShort()) };
      case 'S':
        return { type: 'short', value: reader.short() };
      case 'I':
        return { type: 'int', value: reader.int() };
      case 'J':
        return { type: 'long', value: BigInt(reader.long()) };
      case 'F':
        return { type: 'float', value: reader.float() };
      case 'D':
        return { type: 'double', value: reader.double() };
      default:
        return this.value();
    }
  }

  private repeat<T>(count: number, read: () => T): T[] {
    if (count < 0) throw malformed(`The stream announces ${count} items.`);
    this.spend(count);
    const items: T[] = [];
    while (items.length < count) items.push(read());
    return items;
  }

  private remember<T extends JavaValue | ClassDescription>(content: T): T {
    this.handles.push(content);
    return content;
  }

  private spend(count = 1): void {
    this.count += count;
    if (this.count > limits.entries) throw malformed(`The object has more than ${limits.entries} parts.`);
  }
}
