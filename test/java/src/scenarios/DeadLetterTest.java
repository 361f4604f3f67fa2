package scenarios;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.concurrent.Future;
import scenarios.support.*;

class DeadLetterTest {
    @Core
    void dlqAfterSixRedeliveries(Run t) throws Exception {
        t.send(t.queue(), t.marked("poison"));
        Session session = t.session(SESSION_TRANSACTED, FAST_REDELIVERY);
        MessageConsumer consumer = session.createConsumer(t.queue());
        for (int delivery = 1; delivery <= 7; delivery++) {
            deliveryCount(delivery, take(consumer, "poison"));
            session.rollback();
        }
        expect(consumer);
        t.disconnect(session);
        t.expectLeft(t.queue());
        expect(t.deadLetters(), "poison");
    }

    @Core
    void dlqAfterSevenConsumersNeverCommit(Run t) throws Exception {
        t.send(t.queue(), t.marked("poison"));
        for (int delivery = 1; delivery <= 7; delivery++) {
            Session session = t.session(SESSION_TRANSACTED);
            deliveryCount(delivery, take(session.createConsumer(t.queue()), "poison"));
            t.disconnect(session);
        }
        // The eighth client sees the count and rejects the message without showing it.
        MessageConsumer eighth = t.consumer(t.queue());
        Future<Message> shown = inBackground(() -> eighth.receive(WAIT_MS));
        expect(t.deadLetters(), "poison");
        equal("shown an eighth time", false, shown.isDone());
    }

    @Core
    void dlqAfterListenerKeepsThrowing(Run t) throws Exception {
        t.send(t.queue(), t.marked("poison"));
        Inbox inbox = new Inbox();
        t.consumer(t.queue(), FAST_REDELIVERY).setMessageListener(message -> {
            inbox.onMessage(message);
            throw new RuntimeException("cannot digest");
        });
        expect(inbox, repeated("poison", 7));
        Message dead = one(t.deadLetters(), "poison");
        contains(dead.getStringProperty("dlqDeliveryFailureCause"), "cannot digest");
    }

    @Core
    void expiry(Run t) throws Exception {
        t.send(t.queue(), t.marked("stale"), PERSISTENT, 4, 200);
        t.send(t.queue(), t.text("fresh"), PERSISTENT, 4, 60_000);
        t.send(t.queue(), "immortal");
        Thread.sleep(500);
        t.expectLeft(t.queue(), "fresh", "immortal");
        expect(t.deadLetters(), "stale");
    }

    @Wide
    void dlqCopyKeepsIdentity(Run t) throws Exception {
        Message sent = withTypedProperties(t.marked("poison"));
        sent.setJMSCorrelationID("correlation-7");
        t.send(t.queue(), sent, PERSISTENT, 7, 600_000);
        rejectOne(t.session(SESSION_TRANSACTED, NO_REDELIVERY), t.queue());
        Message dead = one(t.deadLetters(), "poison");
        checkTypedProperties(dead);
        equal("JMSMessageID", sent.getJMSMessageID(), dead.getJMSMessageID());
        equal("JMSCorrelationID", "correlation-7", dead.getJMSCorrelationID());
        equal("JMSPriority", 7, dead.getJMSPriority());
        equal("JMSDestination", t.home().createQueue("ActiveMQ.DLQ"), dead.getJMSDestination());
        equal("JMSExpiration", 0L, dead.getJMSExpiration());
        equal("originalExpiration", sent.getJMSExpiration(), dead.getObjectProperty("originalExpiration"));
        contains(dead.getStringProperty("dlqDeliveryFailureCause"), "RedeliveryPolicy");
    }

    @Wide
    void dlqDropsNonPersistentPoison(Run t) throws Exception {
        t.send(t.queue(), t.marked("poison"), NON_PERSISTENT, 4, 0);
        Session session = t.session(SESSION_TRANSACTED, NO_REDELIVERY);
        rejectOne(session, t.queue());
        t.disconnect(session);
        t.expectLeft(t.queue());
        expect(t.deadLetters());
    }

    @Wide
    void dlqDropsNonPersistentExpired(Run t) throws Exception {
        t.send(t.queue(), t.marked("stale"), NON_PERSISTENT, 4, 200);
        Thread.sleep(500);
        t.expectLeft(t.queue());
        expect(t.deadLetters());
    }

    @Wide
    void dlqTakesMessageExpiredInPrefetch(Run t) throws Exception {
        MessageConsumer consumer = t.consumer(t.queue());
        t.send(t.queue(), t.marked("stale"), PERSISTENT, 4, 600);
        Thread.sleep(900);
        expect(consumer);
        contains(one(t.deadLetters(), "stale").getStringProperty("dlqDeliveryFailureCause"), "Expired");
    }
}
