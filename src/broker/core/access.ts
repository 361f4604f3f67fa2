import type { ConsumerInfo } from '../../jms/broker-state';
import type { Destination } from '../../jms/destination';
import type { Message } from '../../jms/message';

/** What a client presents when it connects. */
export interface Login {
  userName: string | null;
  password: string | null;
  /** Where the client connects from. */
  address?: string | undefined;
  /** Whether the client came over TLS. */
  secure?: boolean | undefined;
  /** The subject of its verified certificate, as in `CN=billing, O=Shop`. */
  certificateSubject?: string | undefined;
}

/** `admin` is the right to create and remove a destination. */
export type Right = 'read' | 'write' | 'admin';

/** Artemis's permissions that a client can need, by the names in its refusals. */
export type Permission =
  | 'SEND'
  | 'CONSUME'
  | 'BROWSE'
  | 'CREATE_ADDRESS'
  | 'DELETE_ADDRESS'
  | 'CREATE_DURABLE_QUEUE'
  | 'DELETE_DURABLE_QUEUE'
  | 'CREATE_NON_DURABLE_QUEUE'
  | 'DELETE_NON_DURABLE_QUEUE';

/** Whether a user has a permission on an address, or on one of its queues. */
export type Permits = (permission: Permission, address: string, queue?: string) => boolean;

/** What a user may do. A destination here can be a wildcard or a composite. */
export interface Rights {
  /** The user's name in a refusal. */
  readonly userName: string | null;
  /** For a wildcard: whether the user may name it. A consumer then reads only the destinations that it may read. */
  allows(right: Right, destination: Destination): boolean;
  /** Whether the user may read every destination that a wildcard can ever cover. */
  readsAll(wildcard: Destination): boolean;
  /** Set if the rules are Artemis's, which are finer. */
  readonly permits?: Permits;
}

export interface SubscriptionRequest {
  topic: Destination;
  /** Empty for a subscription that belongs to no client id. */
  clientId: string;
  name: string;
  durable: boolean;
}

export interface ConsumerRequest extends Pick<ConsumerInfo, 'destination' | 'subscriptionName' | 'browser'> {
  /** Set if the consumer reads a subscription that exists already. */
  subscription?: Omit<SubscriptionRequest, 'topic'> | undefined;
}

/** The checks for one connection. Each throws a SecurityException before anything has changed. */
export interface Checks {
  checkProducer(destination: Destination): void;
  checkSend(message: Message): void;
  checkConsumer(consumer: ConsumerRequest): void;
  /** `address` is set for a queue at an address of another name. */
  checkCreate(destination: Destination, address?: string): void;
  checkRemove(destination: Destination): void;
  checkSubscribe(subscription: SubscriptionRequest): void;
  checkUnsubscribe(subscription: SubscriptionRequest): void;
}

/** Throws a SecurityException if the login is refused. Returns undefined for a user who may do everything. */
export type Authenticate = (login: Login) => Rights | undefined;
