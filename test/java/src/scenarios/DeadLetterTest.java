package scenarios;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.List;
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

    @Deep
    void expiredMessagesFreeThePrefetchWindow(Run t) throws Exception {
        Session session = t.sessionAs(t.name, AUTO_ACKNOWLEDGE, prefetch(2));
        List<MessageConsumer> consumers = List.of(
                session.createConsumer(t.queue()),
                session.createConsumer(t.topic()),
                session.createDurableSubscriber(t.topic(), SUBSCRIPTION));
        for (Destination destination : List.of(t.queue(), t.topic())) {
            for (String text : series(0, 7)) t.send(destination, t.text(text), NON_PERSISTENT, 4, 1000);
            t.send(destination, t.text("fresh"), NON_PERSISTENT, 4, 0);
        }
        Thread.sleep(1100);
        for (MessageConsumer consumer : consumers) expect(consumer, "fresh");
    }

    @Deep
    void expiryBetweenTransactedReceives(Run t) throws Exception {
        Session session = t.session(SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(t.queue());
        t.send(t.queue(), "m0");
        t.send(t.queue(), t.marked("stale"), PERSISTENT, 4, 1000);
        t.send(t.queue(), "m1");
        Thread.sleep(1100);
        take(consumer, "m0", "m1");
        session.commit();
        counters(t, t.queue(), "size=0");
        expect(t.deadLetters(), "stale");
    }

    @Deep
    void expiryDoesNotTakeWhatIsBeingProcessed(Run t) throws Exception {
        Session session = t.session(SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(t.queue());
        t.send(t.queue(), t.marked("m0"), PERSISTENT, 4, 4000);
        Message message = one(consumer, "m0");
        Thread.sleep(Math.max(0, message.getJMSExpiration() + 200 - System.currentTimeMillis()));
        session.commit();
        counters(t, t.queue(), "size=0 dequeueCount=1 expiredCount=0");
        expect(t.deadLetters());
    }

    @Deep
    void dlqAfterRecoveringAgainAndAgain(Run t) throws Exception {
        t.send(t.queue(), t.marked("poison"), t.text("next"));
        Session session = t.session(CLIENT_ACKNOWLEDGE, FAST_REDELIVERY);
        MessageConsumer consumer = session.createConsumer(t.queue());
        for (int delivery = 1; delivery <= 7; delivery++) {
            take(consumer, "poison");
            session.recover();
        }
        one(consumer, "next").acknowledge();
        deliveryCount(1, expect(t.deadLetters(), "poison"));
        counters(t, t.queue(), "size=0");
    }

    @Deep
    void dlqDropsWhatFailsThereToo(Run t) throws Exception {
        t.send(t.queue(), t.marked("poison"));
        Session session = t.session(SESSION_TRANSACTED, NO_REDELIVERY);
        rejectOne(session, t.queue());
        take(session.createConsumer(session.createQueue("ActiveMQ.DLQ"), "scenario = '" + t.name + "'"), "poison");
        session.rollback();
        t.disconnect(session);
        expect(t.deadLetters());
    }

    @Deep
    void dlqFreesThePrefetchWindow(Run t) throws Exception {
        for (String text : series(0, 6)) t.send(t.queue(), t.text(text), NON_PERSISTENT, 4, 0);
        Session session = t.session(SESSION_TRANSACTED, NO_REDELIVERY, prefetch(1));
        MessageConsumer consumer = session.createConsumer(t.queue());
        t.send(t.queue(), t.text("last"), NON_PERSISTENT, 4, 0);
        for (String text : series(0, 6)) {
            take(consumer, text);
            session.rollback();
        }
        take(consumer, "last");
    }
}
