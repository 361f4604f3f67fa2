package artemis;

import static jakarta.jms.DeliveryMode.*;
import static jakarta.jms.Session.*;
import static scenarios.support.Checks.*;

import jakarta.jms.*;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import scenarios.support.*;

/** What the broker, rather than the protocol, decides for Artemis's client. Each also holds on real Artemis. */
class BrokerBehaviourTest {
    @Test
    @Tag("broker-behaviour")
    @ExtendWith(RunExtension.class)
    @Retention(RetentionPolicy.RUNTIME)
    @interface Behaviour {}

    private static void failTenTimes(Session session, MessageConsumer consumer, String text) throws Exception {
        for (int delivery = 1; delivery <= 10; delivery++) {
            deliveryCount(delivery, take(consumer, text));
            session.rollback();
        }
    }

    private static Message grouped(Run t, String text, int sequence) throws JMSException {
        Message message = t.text(text, "JMSXGroupID", "g");
        message.setIntProperty("JMSXGroupSeq", sequence);
        return message;
    }

    @Behaviour
    void deadLetterOfAPlainSubscriber(Run t) throws Exception {
        Session session = t.session(SESSION_TRANSACTED);
        MessageConsumer subscriber = session.createConsumer(t.topic());
        t.send(t.topic(), t.marked("poison"), NON_PERSISTENT, 4, 600_000);
        failTenTimes(session, subscriber, "poison");
        Message dead = one(t.deadLetters(), "poison");
        equal("delivery mode", NON_PERSISTENT, dead.getJMSDeliveryMode());
        equal("expiration", 0L, dead.getJMSExpiration());
        equal("destination", "DLQ", ((Queue) dead.getJMSDestination()).getQueueName());
        equal("address", t.name, dead.getObjectProperty("_AMQ_ORIG_ADDRESS"));
        equal("routing type", (byte) 0, dead.getObjectProperty("_AMQ_ORIG_ROUTING_TYPE"));
        equal("a cause", false, dead.propertyExists("dlqDeliveryFailureCause"));
        deliveryCount(1, List.of(dead));
    }

    @Behaviour
    void deadLetterNamesItsSharedSubscription(Run t) throws Exception {
        Session session = t.sessionAs(t.name + ".app", SESSION_TRANSACTED);
        MessageConsumer consumer = session.createSharedDurableConsumer(t.topic(), "s.1");
        t.send(t.topic(), t.marked("poison"));
        failTenTimes(session, consumer, "poison");
        equal("queue", t.name.replace(".", "\\.") + "\\.app.s\\.1", one(t.deadLetters(), "poison").getObjectProperty("_AMQ_ORIG_QUEUE"));
    }

    @Behaviour
    void deadLetterThatFailsAgainIsKept(Run t) throws Exception {
        Session session = t.session(SESSION_TRANSACTED);
        Queue deadLetters = session.createQueue("DLQ");
        t.send(deadLetters, t.marked("poison"));
        MessageConsumer consumer = session.createConsumer(deadLetters, "scenario = '" + t.name + "'");
        failTenTimes(session, consumer, "poison");
        deliveryCount(1, take(consumer, "poison"));
        session.commit();
    }

    @Behaviour
    void expiryOnTheBroker(Run t) throws Exception {
        Message sent = t.marked("stale");
        t.send(t.queue(), sent, PERSISTENT, 4, 1);
        eventually("past its expiration", () -> System.currentTimeMillis() > sent.getJMSExpiration() + 20);
        expect(t.consumer(t.queue()));
        Message expired = one(t.home().createConsumer(t.home().createQueue("ExpiryQueue"), "scenario = '" + t.name + "'"), "stale");
        equal("queue", t.name, expired.getObjectProperty("_AMQ_ORIG_QUEUE"));
        equal("routing type", (byte) 1, expired.getObjectProperty("_AMQ_ORIG_ROUTING_TYPE"));
        atLeast("time of expiry", sent.getJMSExpiration(), expired.getLongProperty("_AMQ_ACTUAL_EXPIRY"));
    }

    @Behaviour
    void delayedPublicationIsNotForLaterSubscribers(Run t) throws Exception {
        MessageConsumer early = t.consumer(t.topic());
        MessageProducer producer = t.home().createProducer(t.topic());
        producer.setDeliveryDelay(1000);
        producer.send(t.text("late"));
        MessageConsumer later = t.consumer(t.topic());
        one(early, "late");
        expect(later);
    }

    @Behaviour
    void groupEndsAtMinusOneButNotAtOne(Run t) throws Exception {
        MessageConsumer owner = t.consumer(t.queue());
        t.send(t.queue(), grouped(t, "m0", 1));
        one(owner, "m0");
        MessageConsumer preferred = t.consumer(t.withOptions(t.queue(), "consumer-priority=5"));
        expect(preferred);
        t.send(t.queue(), grouped(t, "m1", 1), grouped(t, "m2", -1), grouped(t, "m3", 2));
        expect(owner, "m1", "m2");
        expect(preferred, "m3");
    }

    @Behaviour
    void browserSkipsWhatAConsumerHolds(Run t) throws Exception {
        t.send(t.queue(), t.text("held", "n", 1), t.text("waiting", "n", 2));
        one(t.session(CLIENT_ACKNOWLEDGE).createConsumer(t.queue(), "n = 1"), "held");
        equal("browsed", List.of("waiting"), t.browse(t.queue()));
    }

    @Behaviour
    void lastValueReplacesWhatIsRolledBack(Run t) throws Exception {
        Queue prices = t.home().createQueue(t.name + "?last-value=true");
        t.send(prices, t.text("old", "_AMQ_LVQ_NAME", "a"));
        Session session = t.session(SESSION_TRANSACTED, "consumerWindowSize=0");
        MessageConsumer consumer = session.createConsumer(t.queue());
        one(consumer, "old");
        t.send(prices, t.text("new", "_AMQ_LVQ_NAME", "a"));
        session.rollback();
        expect(consumer, "new");
    }

    @Behaviour
    void ringQueueKeepsTheNewest(Run t) throws Exception {
        t.send(t.home().createQueue(t.name + "?ring-size=2"), "m0", "m1", "m2");
        expect(t.consumer(t.queue()), "m1", "m2");
    }

    @Behaviour
    void exclusiveQueueWithMaxConsumers(Run t) throws Exception {
        Queue queue = t.home().createQueue(t.name + "?exclusive=true&max-consumers=2");
        t.send(queue, "m0");
        MessageConsumer first = t.consumer(t.queue());
        one(first, "m0");
        MessageConsumer second = t.consumer(t.queue());
        fails(JMSException.class, () -> t.consumer(t.queue()));
        t.send(queue, "m1", "m2");
        expect(first, "m1", "m2");
        expect(second);
    }

    @Behaviour
    void queuesAtOneAddressTakeTurns(Run t) throws Exception {
        MessageConsumer first = t.consumer(t.home().createQueue(t.name + "::" + t.name + "-1"));
        MessageConsumer second = t.consumer(t.home().createQueue(t.name + "::" + t.name + "-2"));
        t.send(t.queue(), "m", "m", "m", "m");
        expect(first, "m", "m");
        expect(second, "m", "m");
    }
}
