import { asBuffer } from '../jms/bytes';
import { detachedBytes } from '../jms/pinned-bytes';
import { joined } from '../system/allocate';

// The encoding of a JSON-RPC message on the control socket. As base64, a large JMS message would take six times its size
// on each side. So its bytes follow the JSON, behind a zero byte, and the JSON has only their length.

/** Parameters or a result with JMS messages, each as `encodeMessage` gives it. */
export interface WithMessages<Encoded = Uint8Array> {
  attached: Encoded[];
}

interface RpcMessage {
  jsonrpc: string;
  params?: unknown;
  result?: unknown;
}

const fieldOf = (rpc: RpcMessage): 'params' | 'result' => ('params' in rpc ? 'params' : 'result');

export const controlEncoding = {
  name: 'application/json',

  async encode(rpc: RpcMessage): Promise<Uint8Array> {
    const content = rpc[fieldOf(rpc)] as Partial<WithMessages<Uint8Array | null>> | null | undefined;
    if (!content?.attached) return Buffer.from(JSON.stringify(rpc));
    const lengths = content.attached.map((bytes) => bytes && bytes.length);
    const json = JSON.stringify({ ...rpc, [fieldOf(rpc)]: { ...content, attached: lengths } });
    return joined([Buffer.from(`${json}\0`), ...content.attached.filter((bytes) => bytes !== null)]);
  },

  async decode(encoded: Uint8Array): Promise<RpcMessage> {
    const bytes = asBuffer(encoded);
    const zero = bytes.indexOf(0);
    if (zero < 0) return JSON.parse(bytes.toString()) as RpcMessage;
    const rpc = JSON.parse(bytes.toString('utf8', 0, zero)) as RpcMessage;
    let at = zero + 1;
    const next = (length: number): Uint8Array => detachedBytes(bytes.subarray(at, (at += length)));
    const content = rpc[fieldOf(rpc)] as WithMessages<number | Uint8Array | null>;
    content.attached = content.attached.map((length) => (length === null ? null : next(length as number)));
    return rpc;
  },
};
