package orders;

/** The mistakes that the property `bugs` switches on, as in --bugs=ships-twice,poison-message. */
enum Bug {
    /** Payments sends to shipping outside its listener's transaction, so a rollback does not undo the send. */
    SHIPS_TWICE,
    /** Payments sends to "shiping". */
    MISSPELLED_QUEUE,
    /** Orders sends to the queue "VirtualTopic.Orders" instead of the topic. */
    VIRTUAL_TOPIC_AS_QUEUE,
    /** Billing's consumer name is "billing.eu", and a virtual topic allows no dot there. */
    DOTTED_CONSUMER_NAME,
    /** The mailer listens to a topic on three threads, and each is a subscriber of its own. */
    TOPIC_CONCURRENCY,
    /** Orders waits one second for an answer from the stock that can take two. */
    LATE_REPLY,
    /** A slow listener prefetches the receipts that the archive polls for. */
    STARVED_POLLER,
    /** Shipping retries a failed order after a minute, and the orders behind it wait too. */
    REDELIVERY_DELAY,
    /** The checkout places an order without an item, which fails every time. */
    POISON_MESSAGE
}
