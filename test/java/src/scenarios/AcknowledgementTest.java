package scenarios;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.DUPS_OK_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.apache.activemq.ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.ArrayList;
import java.util.List;
import scenarios.support.*;

class AcknowledgementTest {
    @Core
    void ackAuto(Run t) throws Exception {
        t.send(t.queue(), series(0, 6));
        Session session = t.session(AUTO_ACKNOWLEDGE);
        deliveryCount(1, take(session.createConsumer(t.queue()), series(0, 4)));
        t.disconnect(session);
        // The last two were prefetched but never handed to the application.
        deliveryCount(1, t.expectLeft(t.queue(), "m4", "m5"));
    }

    @Core
    void ackDupsOk(Run t) throws Exception {
        Session session = t.session(DUPS_OK_ACKNOWLEDGE);
        MessageConsumer subscriber = session.createConsumer(t.topic());
        t.send(t.topic(), series(0, 6));
        t.send(t.queue(), series(0, 6));
        expect(subscriber, series(0, 6));
        expect(session.createConsumer(t.queue()), series(0, 6));
        t.disconnect(session);
        t.expectLeft(t.queue());
    }

    @Core
    void ackClientIsCumulative(Run t) throws Exception {
        t.send(t.queue(), series(0, 6));
        Session session = t.session(CLIENT_ACKNOWLEDGE);
        MessageConsumer consumer = session.createConsumer(t.queue());
        for (String text : series(0, 6)) {
            Message message = one(consumer, text);
            if (!text.equals("m2")) message.acknowledge();
        }
        t.disconnect(session);
        t.expectLeft(t.queue());
    }

    @Core
    void ackClientUnacknowledgedTailReturns(Run t) throws Exception {
        t.send(t.queue(), series(0, 6));
        Session session = t.session(CLIENT_ACKNOWLEDGE);
        MessageConsumer consumer = session.createConsumer(t.queue());
        take(consumer, series(0, 4)).get(0).acknowledge();
        take(consumer, "m4", "m5");
        t.disconnect(session);
        deliveryCount(2, t.expectLeft(t.queue(), "m4", "m5"));
    }

    @Wide
    void sessionRecover(Run t) throws Exception {
        t.send(t.queue(), series(0, 3));
        Session session = t.session(CLIENT_ACKNOWLEDGE, FAST_REDELIVERY);
        MessageConsumer consumer = session.createConsumer(t.queue());
        one(consumer, "m0").acknowledge();
        take(consumer, "m1", "m2");
        session.recover();
        List<Message> again = expect(consumer, "m1", "m2");
        deliveryCount(2, again);
        again.get(1).acknowledge();
        t.disconnect(session);
        t.expectLeft(t.queue());
    }

    @Wide
    void ackIndividual(Run t) throws Exception {
        t.send(t.queue(), series(0, 5));
        Session session = t.session(INDIVIDUAL_ACKNOWLEDGE);
        List<Message> messages = take(session.createConsumer(t.queue()), series(0, 5));
        messages.get(3).acknowledge();
        messages.get(1).acknowledge();
        t.disconnect(session);
        deliveryCount(2, t.expectLeft(t.queue(), "m0", "m2", "m4"));
    }

    @Wide
    void ackClientCoversWholeSession(Run t) throws Exception {
        t.send(t.queue("a"), "a");
        t.send(t.queue("b"), "b");
        Session session = t.session(CLIENT_ACKNOWLEDGE);
        take(session.createConsumer(t.queue("a")), "a");
        one(session.createConsumer(t.queue("b")), "b").acknowledge();
        t.disconnect(session);
        t.expectLeft(t.queue("a"));
        t.expectLeft(t.queue("b"));
    }

    @Wide
    void ackOptimized(Run t) throws Exception {
        t.sendBatch(t.queue(), series(0, 105));
        Session session = t.session(AUTO_ACKNOWLEDGE, "jms.optimizeAcknowledge=true", prefetch(20));
        expect(session.createConsumer(t.queue()), series(0, 105));
        t.disconnect(session);
        t.expectLeft(t.queue());
    }

    @Wide
    void ackSynchronously(Run t) throws Exception {
        t.send(t.queue(), series(0, 3));
        Session session = t.session(AUTO_ACKNOWLEDGE, "jms.sendAcksAsync=false");
        take(session.createConsumer(t.queue()), "m0", "m1");
        t.cutSocket(session);
        t.expectLeft(t.queue(), "m2");
    }

    @Wide
    void crashedConsumerReleasesItsMessages(Run t) throws Exception {
        t.send(t.queue(), series(0, 3));
        Session session = t.session(CLIENT_ACKNOWLEDGE);
        take(session.createConsumer(t.queue()), "m0");
        Thread.sleep(QUIET_MS);
        t.cutSocket(session);
        // With no goodbye the broker cannot tell read from merely prefetched, so it flags all.
        deliveryCount(2, t.expectLeft(t.queue(), series(0, 3)));
    }

    @Deep
    void ackIndividualBeyondPrefetch(Run t) throws Exception {
        t.sendBatch(t.queue(), series(0, 30));
        Session session = t.session(INDIVIDUAL_ACKNOWLEDGE, prefetch(4));
        MessageConsumer consumer = session.createConsumer(t.queue());
        take(consumer, "m0");
        for (String text : series(1, 30)) one(consumer, text).acknowledge();
        t.disconnect(session);
        t.expectLeft(t.queue(), "m0");
    }

    @Deep
    void ackDupsOkOnTopicBeyondPrefetch(Run t) throws Exception {
        MessageConsumer subscriber = t.session(DUPS_OK_ACKNOWLEDGE, prefetch(10)).createConsumer(t.topic());
        t.sendBatch(t.topic(), series(0, 105));
        expect(subscriber, series(0, 105));
    }

    @Deep
    void ackClientAndTransactedOnTopicBeyondPrefetch(Run t) throws Exception {
        List<MessageConsumer> subscribers = new ArrayList<>();
        for (int mode : new int[] {CLIENT_ACKNOWLEDGE, SESSION_TRANSACTED}) {
            subscribers.add(t.session(mode, prefetch(4)).createConsumer(t.topic()));
        }
        t.sendBatch(t.topic(), series(0, 30));
        for (MessageConsumer subscriber : subscribers) expect(subscriber, series(0, 30));
    }

    @Deep
    void nonBlockingRedeliveryLetsOthersPass(Run t) throws Exception {
        t.send(t.queue(), series(0, 3));
        Session session = t.session(SESSION_TRANSACTED, "jms.nonBlockingRedelivery=true",
                "jms.redeliveryPolicy.initialRedeliveryDelay=3000");
        MessageConsumer consumer = session.createConsumer(t.queue());
        take(consumer, "m0");
        counters(t, t.queue(), "inflightCount=3");
        session.rollback();
        take(consumer, "m1", "m2");
        session.commit();
        counters(t, t.queue(), "size=1");
        take(consumer, "m0");
        session.commit();
        counters(t, t.queue(), "size=0 dequeueCount=3");
    }

    @Deep
    void closingASessionFlagsOnlyWhatItSaw(Run t) throws Exception {
        t.send(t.queue(), series(0, 3));
        Session session = t.session(CLIENT_ACKNOWLEDGE);
        take(session.createConsumer(t.queue()), "m0");
        counters(t, t.queue(), "inflightCount=3");
        session.close();
        counters(t, t.queue(), "consumerCount=0");
        List<Message> left = t.expectLeft(t.queue(), series(0, 3));
        deliveryCount(2, left.subList(0, 1));
        deliveryCount(1, left.subList(1, 3));
    }

    @Deep
    void consumerThatReadNothingFlagsNothing(Run t) throws Exception {
        t.send(t.queue(), series(0, 3));
        Session session = t.session(SESSION_TRANSACTED);
        session.createConsumer(t.queue());
        counters(t, t.queue(), "inflightCount=3");
        t.disconnect(session);
        deliveryCount(1, t.expectLeft(t.queue(), series(0, 3)));
    }

    @Deep
    void consumerPerMessageKeepsOrderAndCount(Run t) throws Exception {
        // As JmsTemplate, and a listener container without caching, do.
        for (int mode : new int[] {AUTO_ACKNOWLEDGE, CLIENT_ACKNOWLEDGE, SESSION_TRANSACTED}) {
            t.sendBatch(t.queue(), series(0, 20));
            Connection connection = t.connect();
            for (String text : series(0, 20)) {
                Session session = connection.createSession(mode == SESSION_TRANSACTED, mode);
                List<Message> messages = take(session.createConsumer(t.queue()), text);
                deliveryCount(1, messages);
                if (mode == SESSION_TRANSACTED) session.commit();
                else messages.get(0).acknowledge();
                session.close();
            }
        }
        t.expectLeft(t.queue());
    }

    @Deep
    void ackOptimizedOnTopicAndDurable(Run t) throws Exception {
        Session session = t.sessionAs(t.name, AUTO_ACKNOWLEDGE, "jms.optimizeAcknowledge=true", prefetch(10));
        List<MessageConsumer> subscribers =
                List.of(session.createConsumer(t.topic()), session.createDurableSubscriber(t.topic(), SUBSCRIPTION));
        t.sendBatch(t.topic(), series(0, 45));
        for (MessageConsumer subscriber : subscribers) expect(subscriber, series(0, 45));
        t.disconnect(session);
        t.expectBacklog(t.topic(), null);
    }

    @Deep
    void selectorSeesRedelivery(Run t) throws Exception {
        t.send(t.queue(), "m0", "m1");
        Session session = t.session(SESSION_TRANSACTED);
        take(session.createConsumer(t.queue()), "m0");
        t.disconnect(session);
        expect(t.session(AUTO_ACKNOWLEDGE).createConsumer(t.queue(), "JMSXDeliveryCount = 2"), "m0");
    }
}
