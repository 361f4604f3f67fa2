package artemis;

import static jakarta.jms.DeliveryMode.*;
import static jakarta.jms.Session.*;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;

import jakarta.jms.*;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.apache.activemq.artemis.api.jms.ActiveMQJMSConstants;
import scenarios.support.*;

/** Sending and receiving in the ways that only JMS 2 or Artemis's client has. */
class CoreDeliveryTest {
    @Artemis
    void simplifiedApi(Run t) throws Exception {
        try (JMSContext context = connectionFactory(url()).createContext()) {
            context.createProducer().setProperty("n", 7).setJMSType("order").send(t.queue(), "m0");
            Message got = context.createConsumer(t.queue(), "n = 7 AND JMSType = 'order'").receive(WAIT_MS);
            equal("body", "m0", got.getBody(String.class));
        }
    }

    @Artemis
    void deliveryDelay(Run t) throws Exception {
        MessageProducer producer = t.home().createProducer(t.queue());
        producer.setDeliveryDelay(1500);
        Message late = t.text("late");
        producer.send(late);
        Message got = one(t.consumer(t.queue()), "late");
        atLeast("time of arrival", late.getJMSDeliveryTime() - 20, System.currentTimeMillis());
        equal("JMSDeliveryTime", late.getJMSDeliveryTime(), got.getJMSDeliveryTime());
        equal("JMSTimestamp", late.getJMSTimestamp(), got.getJMSTimestamp());
        equal("JMSMessageID", late.getJMSMessageID(), got.getJMSMessageID());
        equal("the scheduler's mark", false, got.propertyExists("scheduledJobId"));
    }

    @Artemis
    void asynchronousSend(Run t) throws Exception {
        sendAsynchronously(t);
    }

    @Artemis
    void asynchronousSendConfirmed(Run t) throws Exception {
        sendAsynchronously(t, "confirmationWindowSize=2000");
    }

    private static void sendAsynchronously(Run t, String... options) throws Exception {
        Session session = t.session(AUTO_ACKNOWLEDGE, options);
        MessageProducer producer = session.createProducer(t.queue());
        BlockingQueue<Object> completed = new LinkedBlockingQueue<>();
        CompletionListener listener = new CompletionListener() {
            public void onCompletion(Message message) {
                completed.add(true);
            }

            public void onException(Message message, Exception exception) {
                completed.add(exception);
            }
        };
        for (String text : series(0, 300)) producer.send(session.createTextMessage(text), listener);
        for (int i = 0; i < 300; i++) equal("send " + i, true, completed.poll(WAIT_MS, TimeUnit.MILLISECONDS));
        expect(session.createConsumer(t.queue()), series(0, 300));
        equal("further completions", 0, completed.size());
    }

    @Artemis
    void largeBodies(Run t) throws Exception {
        // On Artemis, a large body can be read only while its consumer is open.
        MessageConsumer consumer = t.consumer(t.queue());
        // The last chunk of a body of exactly two chunks may be empty.
        for (int size : new int[] {102_399, 204_800, 3_000_000}) {
            t.send(t.queue(), t.bytes(randomBytes(size)));
            equal("body", randomBytes(size), bytes(next(consumer)));
        }
        String text = AWKWARD_TEXT.repeat(20_000);
        t.send(t.queue(), text);
        one(consumer, text);
    }

    @Artemis
    void largeInTransaction(Run t) throws Exception {
        Session session = t.session(SESSION_TRANSACTED);
        String large = "x".repeat(200_000);
        send(session, t.queue(), "rolled back" + large);
        session.rollback();
        send(session, t.queue(), "m0", large, "m1");
        session.commit();
        t.expectLeft(t.queue(), "m0", large, "m1");
    }

    @Artemis
    void compressedBodies(Run t) throws Exception {
        Session session = t.session(AUTO_ACKNOWLEDGE, "compressLargeMessage=true");
        MessageProducer producer = session.createProducer(t.queue());
        // The first shrinks to one packet, and the second still needs chunks.
        String text = "abc".repeat(100_000);
        producer.send(t.text(text));
        producer.send(t.bytes(randomBytes(400_000)));
        MessageConsumer consumer = t.consumer(t.queue());
        one(consumer, text);
        equal("body", randomBytes(400_000), bytes(next(consumer)));
    }

    @Artemis
    void smallWindows(Run t) throws Exception {
        Session sender = t.session(SESSION_TRANSACTED, "producerWindowSize=1024");
        send(sender, t.queue(), series(0, 500));
        sender.commit();
        expect(t.consumer(t.queue(), "consumerWindowSize=1000"), series(0, 500));
    }

    @Artemis
    void noWindowLimit(Run t) throws Exception {
        t.sendBatch(t.queue(), series(0, 300));
        expect(t.consumer(t.queue(), "consumerWindowSize=-1"), series(0, 300));
    }

    @Artemis
    void windowOfZeroTakesOneAtATime(Run t) throws Exception {
        Session session = t.session(AUTO_ACKNOWLEDGE, "consumerWindowSize=0");
        MessageConsumer first = session.createConsumer(t.queue());
        MessageConsumer second = t.consumer(t.queue(), "consumerWindowSize=0");
        equal("empty queue", null, first.receiveNoWait());
        t.awaitCredit(session);
        t.send(t.queue(), series(0, 6));
        for (int i = 0; i < 6; i += 2) {
            equal("first", "m" + i, text(first.receiveNoWait()));
            one(second, "m" + (i + 1));
        }
        expect(first);
    }

    @Artemis
    void receiveNoWaitFindsWhatWasSent(Run t) throws Exception {
        MessageConsumer consumer = t.consumer(t.queue());
        for (String text : series(0, 30)) {
            equal("empty queue", null, consumer.receiveNoWait());
            t.send(t.queue(), text);
            equal("message", text, text(consumer.receiveNoWait()));
        }
    }

    /** Real Artemis may end such a browse early. */
    @OursOnly
    void browseMoreThanOneWindow(Run t) throws Exception {
        t.sendBatch(t.queue(), series(0, 400));
        Session session = t.session(AUTO_ACKNOWLEDGE, "consumerWindowSize=2000");
        t.connectionOf(session).stop();
        equal("listed", List.of(series(0, 400)), browse(session.createBrowser(t.queue())));
    }

    @Artemis
    void browserListsWhatArrivesLater(Run t) throws Exception {
        var listed = t.session(AUTO_ACKNOWLEDGE).createBrowser(t.queue()).getEnumeration();
        t.send(t.queue(), "m0");
        equal("listed", "m0", text((Message) listed.nextElement()));
    }

    @Artemis
    void preAcknowledge(Run t) throws Exception {
        t.send(t.queue(), "m0", "m1");
        Session session = t.session(ActiveMQJMSConstants.PRE_ACKNOWLEDGE);
        take(session.createConsumer(t.queue()), "m0", "m1");
        t.disconnect(session);
        t.expectLeft(t.queue());
    }

    @Artemis
    void individualAcknowledge(Run t) throws Exception {
        t.send(t.queue(), "m0", "m1", "m2");
        Session session = t.session(ActiveMQJMSConstants.INDIVIDUAL_ACKNOWLEDGE);
        take(session.createConsumer(t.queue()), "m0", "m1", "m2").get(1).acknowledge();
        t.disconnect(session);
        t.expectLeft(t.queue(), "m0", "m2");
    }

    @Artemis
    void acknowledgeAfterTheConsumerClosed(Run t) throws Exception {
        t.send(t.queue(), "m0", "m1");
        Session session = t.session(CLIENT_ACKNOWLEDGE, "blockOnAcknowledge=true");
        MessageConsumer consumer = session.createConsumer(t.queue());
        Message first = one(consumer, "m0");
        consumer.close();
        first.acknowledge();
        t.disconnect(session);
        deliveryCount(1, t.expectLeft(t.queue(), "m1"));
    }

    @Artemis
    void rollbackCountsOnlyWhatWasReceived(Run t) throws Exception {
        t.send(t.queue(), "m0", "m1");
        Session session = t.session(SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(t.queue());
        for (int count = 1; count <= 3; count++) {
            deliveryCount(count, take(consumer, "m0"));
            session.rollback();
        }
        one(consumer, "m0");
        deliveryCount(1, take(consumer, "m1"));
    }

    @Artemis
    void tenDeliveriesAndThenTheDeadLetterQueue(Run t) throws Exception {
        Message sent = t.marked("poison");
        t.send(t.queue(), sent);
        List<Integer> counts = new ArrayList<>();
        t.consumer(t.queue()).setMessageListener(message -> {
            t.listener(each -> counts.add(each.getIntProperty("JMSXDeliveryCount"))).onMessage(message);
            throw new IllegalArgumentException("rejected on purpose");
        });
        Message dead = one(t.deadLetters(), "poison");
        equal("deliveries", List.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10), counts);
        equal("JMSMessageID", sent.getJMSMessageID(), dead.getJMSMessageID());
        equal("origin", t.name, dead.getStringProperty("_AMQ_ORIG_ADDRESS"));
    }

    @Artemis
    void expiryInTheClientsBuffer(Run t) throws Exception {
        MessageConsumer consumer = t.consumer(t.queue());
        Message stale = t.marked("stale");
        t.send(t.queue(), stale, PERSISTENT, 4, 300);
        eventually("expired", () -> System.currentTimeMillis() > stale.getJMSExpiration());
        expect(consumer);
        one(t.home().createConsumer(t.home().createQueue("ExpiryQueue"), "scenario = '" + t.name + "'"), "stale");
    }

    @Artemis
    void higherPriorityFirst(Run t) throws Exception {
        for (int priority : new int[] {1, 9, 4}) t.send(t.queue(), t.text("p" + priority), PERSISTENT, priority, 0);
        expect(t.consumer(t.queue(), "consumerWindowSize=0"), "p9", "p4", "p1");
        t.expectLeft(t.queue());
    }

    @Artemis
    void selectorOnEveryHeader(Run t) throws Exception {
        t.send(t.queue(), "other");
        Message wanted = t.text("wanted", "JMSXGroupID", "g");
        wanted.setStringProperty("kind", "DURABLE goods");
        wanted.setJMSCorrelationID("c");
        t.send(t.queue(), wanted, NON_PERSISTENT, 7, 600_000);
        for (String selector : List.of("JMSPriority = 7", "JMSDeliveryMode = 'NON_PERSISTENT'", "JMSExpiration > 0",
                "JMSXGroupID = 'g'", "JMSCorrelationID = 'c' AND JMSTimestamp > 0", "kind LIKE 'DURABLE%'",
                "JMSMessageID = '" + wanted.getJMSMessageID() + "'")) {
            equal(selector, List.of("wanted"), browse(t.home().createBrowser(t.queue(), selector)));
        }
    }

    @Artemis
    void correlationIdAsBytesAndNoMessageId(Run t) throws Exception {
        MessageProducer producer = t.home().createProducer(t.queue());
        producer.setDisableMessageID(true);
        Message sent = t.text("m0");
        sent.setJMSCorrelationIDAsBytes(new byte[] {0, -1, -128});
        producer.send(sent);
        Message got = one(t.consumer(t.queue()), "m0");
        equal("JMSCorrelationID", new byte[] {0, -1, -128}, got.getJMSCorrelationIDAsBytes());
        equal("JMSMessageID", null, got.getJMSMessageID());
    }

    @Artemis
    void duplicateId(Run t) throws Exception {
        t.send(t.queue(), t.text("first", "_AMQ_DUPL_ID", "d"), t.text("again", "_AMQ_DUPL_ID", "d"));
        Session session = t.session(SESSION_TRANSACTED);
        send(session, t.queue(), "with it");
        session.createProducer(t.queue()).send(t.text("in a transaction", "_AMQ_DUPL_ID", "d"));
        fails(JMSException.class, session::commit);
        t.expectLeft(t.queue(), "first");
    }

    @Artemis
    void lastValueQueue(Run t) throws Exception {
        Queue prices = t.home().createQueue(t.name + "?last-value-key=symbol");
        t.send(prices, t.text("a1", "symbol", "a"), t.text("b1", "symbol", "b"), t.text("a2", "symbol", "a"));
        expectInAnyOrder(t.consumer(t.queue())::receive, "a2", "b1");
    }

    @Artemis
    void coreClientIdMustBeUnique(Run t) throws Exception {
        Session first = t.sessionAs(t.name, AUTO_ACKNOWLEDGE);
        Connection second = t.mayFail(connectionFactory(url()).createConnection());
        fails(InvalidClientIDException.class, () -> second.setClientID(t.name));
        t.disconnect(first);
        eventually("free again", () -> !refused(() -> t.sessionAs(t.name, AUTO_ACKNOWLEDGE)));
    }

    @Artemis
    void coreConsumerPriority(Run t) throws Exception {
        MessageConsumer low = t.consumer(t.queue());
        MessageConsumer high = t.consumer(t.withOptions(t.queue(), "consumer-priority=5"));
        t.send(t.queue(), "m0", "m1", "m2");
        expect(high, "m0", "m1", "m2");
        expect(low);
    }

    @Artemis
    void replyToADeletedTemporaryQueueDoesNotFail(Run t) throws Exception {
        Session requester = t.session(AUTO_ACKNOWLEDGE);
        MessageProducer replier = t.home().createProducer(requester.createTemporaryQueue());
        replier.send(t.text("in time"));
        t.disconnect(requester);
        replier.send(t.text("too late"));
        Steps.checkUsable(t, t.connectionOf(t.home()));
    }

    @Artemis
    void coreXaEmptyBranchAndDuplicate(Run t) throws Exception {
        Branch branch = Branch.begin(t);
        equal("code", XAException.XAER_DUPID, fails(XAException.class, () -> Branch.begin(t)).errorCode);
        equal("vote", XAResource.XA_OK, branch.endAndPrepare());
        branch.resource.commit(branch.xid, false);
        equal("code", XAException.XAER_NOTA, fails(XAException.class, () -> branch.resource.commit(branch.xid, false)).errorCode);
    }

    @Artemis
    void coreXaRollbackRedelivers(Run t) throws Exception {
        t.send(t.queue(), "m0", "m1");
        Branch branch = Branch.begin(t);
        MessageConsumer consumer = branch.session.createConsumer(t.queue());
        one(consumer, "m0");
        branch.endAndPrepare();
        branch.resource.rollback(branch.xid);
        deliveryCount(2, take(consumer, "m0"));
        deliveryCount(1, take(consumer, "m1"));
    }

    @Artemis
    void coreXaTimeout(Run t) throws Exception {
        Branch branch = new Branch(t);
        equal("accepted", true, branch.resource.setTransactionTimeout(1));
        branch.resource.start(branch.xid, XAResource.TMNOFLAGS);
        // An Xid can be started again only once the broker has given up its branch.
        Branch other = new Branch(t);
        eventually("rolled back", () -> {
            try {
                other.resource.start(other.xid, XAResource.TMNOFLAGS);
                return true;
            } catch (XAException stillOpen) {
                return false;
            }
        });
    }

    @Artemis
    void reconnect(Run t) throws Exception {
        reconnectAndReceive(t, false);
    }

    /** Real Artemis may delete the old connection's temporary queues after the client has made them again. */
    @OursOnly
    void reconnectKeepsWhatIsTemporary(Run t) throws Exception {
        reconnectAndReceive(t, true);
    }

    private static void reconnectAndReceive(Run t, boolean temporaryToo) throws Exception {
        try (Relay relay = new Relay()) {
            Connection connection = t.mayFail(connectionFactory(relay.url() + "?reconnectAttempts=-1&retryInterval=50").createConnection());
            BlockingQueue<JMSException> reported = new LinkedBlockingQueue<>();
            connection.setClientID(t.name);
            connection.setExceptionListener(reported::add);
            connection.start();
            Session session = connection.createSession(false, AUTO_ACKNOWLEDGE);
            TemporaryQueue replies = session.createTemporaryQueue();
            Inbox inbox = Inbox.on(session.createConsumer(t.queue()), session.createConsumer(t.topic("plain")),
                    session.createDurableSubscriber(t.topic("durable"), "s"), session.createConsumer(replies),
                    session.createSharedConsumer(t.topic("shared"), "s"), session.createSharedConsumer(t.topic("shared"), "s"));
            Session transacted = connection.createSession(true, SESSION_TRANSACTED);
            Session sending = connection.createSession(false, AUTO_ACKNOWLEDGE);
            MessageProducer producer = sending.createProducer(t.queue());
            relay.cut();
            equal("loss reported", true, reported.poll(WAIT_MS, TimeUnit.MILLISECONDS) != null);
            // This call is answered behind the packets that make the sessions again, on the same socket.
            eventually("reconnected", () -> !refused(() -> connection.createSession(false, AUTO_ACKNOWLEDGE).close()));
            producer.send(sending.createTextMessage("queue"));
            send(sending, t.topic("durable"), "durable");
            send(transacted, t.queue(), "committed");
            transacted.commit();
            expectInAnyOrder(inbox, "queue", "durable", "committed");
            if (temporaryToo) {
                send(sending, t.topic("plain"), "plain");
                send(sending, replies, "temporary");
                send(sending, t.topic("shared"), "shared");
                expectInAnyOrder(inbox, "plain", "temporary", "shared");
            }
            connection.close();
        }
    }
}
