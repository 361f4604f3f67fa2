// The scenarios of test/java/src/scenarios that ask for nothing but JMS. Each also holds on real Artemis, with its client.

const names = (text: string): string[] => text.trim().split(/\s+/);

export const PLAIN_JMS = names(`
  ack-auto ack-client-is-cumulative ack-client-unacknowledged-tail-returns session-recover
  ack-client-covers-whole-session crashed-consumer-releases-its-messages ack-dups-ok-on-topic-beyond-prefetch
  ack-client-and-transacted-on-topic-beyond-prefetch consumer-per-message-keeps-order-and-count
  browser-leaves-messages browser-with-selector browser-in-every-session-mode-takes-nothing browser-pulls
  browser-closed-early-leaves-no-mark queue-sync-receive-blocks queue-listener queue-message-has-one-consumer
  queue-non-persistent-maps-wait-for-late-consumer topic-five-subscribers topic-late-subscriber-gets-nothing
  competing-consumers-take-turns competing-consumers-under-load order-kept-beyond-prefetch
  prefetch-default-hoards-backlog prefetch-one-spares-the-backlog prefetch-window-grows-while-unacknowledged
  receive-no-wait receive-no-wait-with-prefetch-zero pull-skips-expired-and-unselected
  message-groups-in-runs-are-shared-evenly message-group-goes-to-a-matching-selector
  message-group-means-nothing-on-a-topic body-text body-bytes body-map body-stream body-object headers-all-ten
  headers-defaults properties-keep-their-types unicode-and-nul-in-text-and-headers long-null-and-many-properties
  timestamp-disabled received-message-can-be-sent-on empty-bodies-keep-their-type selector-on-queue selector-on-topic
  selector-invalid-refused selector-three-valued-logic selector-like selector-between-and-in selector-arithmetic
  selector-types unicode-in-selector durable-gets-offline-messages durable-gets-offline-non-persistent-messages
  no-local durable-unsubscribe-drops-backlog durable-unsubscribe-unknown-refused durable-in-use-is-protected
  durable-selector-filters-offline durable-selector-change-drops-backlog durable-unacknowledged-returns
  durable-subscriptions-are-independent durable-no-local durable-no-local-change-drops-backlog
  durable-topic-change-drops-backlog durable-name-belongs-to-its-client-id durable-in-transaction
  durable-backlog-beyond-prefetch durable-and-plain-subscribers-pull
  slow-subscriber-misses-nothing-and-holds-up-nobody durable-flags-only-what-it-saw durable-subscriber-per-transaction
  request-reply-over-temp-queue request-reply-with-queue-requestor temp-topic temp-queue-in-transaction
  temp-queue-shared-by-correlation-id temp-queue-deleted-before-commit temp-queue-is-known-to-later-connections
  request-reply-with-topic-requestor tx-send-commit-four-roll-back-two tx-publish-commit-four-roll-back-two
  tx-receive-four-commit-three tx-sends-invisible-until-commit tx-consumer-that-never-commits
  tx-rollback-redelivers-in-order tx-ignores-acknowledge-mode crashed-producer-loses-open-transaction
  tx-moves-message-atomically tx-consumer-closed-before-commit tx-sessions-of-one-connection-are-separate
  tx-order-is-that-of-the-commits tx-acknowledged-individually xa-two-phase-commit xa-one-phase-commit
  xa-prepared-outlives-its-connection xa-unknown-branch-refused xa-rollback xa-rollback-after-prepare
  xa-suspend-and-resume xa-second-connection-joins xa-branches-end-separately xa-unprepared-dies-with-its-connection
  xa-prepared-receive-is-held-until-rolled-back xa-consumer-closed-before-commit xa-publishes-and-consumes-durably
  xa-finished-branch-is-unknown xa-branches-follow-each-other-on-one-consumer
`);

/** Pairs with a restart between their halves. */
export const PLAIN_JMS_RESTARTS = names(`
  committed-move-is-whole durable-backlog-survives empty-durable-subscription-keeps-selector
  finished-xa-is-not-in-doubt headers-properties-and-body-survive message-group-survives no-local-durable-survives
  non-persistent-is-lost persistent-survives-in-order prepared-xa-branch-survives prepared-xa-on-durable
  prepared-xa-rolls-back scheduled-message-survives uncommitted-receives-return uncommitted-sends-stay-gone
  unsubscribed-stays-gone wildcard-durable-survives
`);
