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
import java.util.ArrayList;
import java.util.List;
import scenarios.support.*;

/** What people learning JMS try first, with the counters that they watch meanwhile. */
class ExperimentTest {
    @Deep
    void experimentSendThenConsume(Run t) throws Exception {
        t.send(t.queue(), "m0");
        counters(t, t.queue(), "size=1 enqueueCount=1 dequeueCount=0 consumerCount=0");
        MessageConsumer consumer = t.consumer(t.queue());
        counters(t, t.queue(), "size=1 inflightCount=1 consumerCount=1");
        take(consumer, "m0");
        counters(t, t.queue(), "size=0 enqueueCount=1 dequeueCount=1 inflightCount=0 consumerCount=1");
    }

    @Deep
    void experimentFiveSubscribers(Run t) throws Exception {
        List<MessageConsumer> subscribers = new ArrayList<>();
        for (int i = 0; i < 5; i++) subscribers.add(t.consumer(t.topic()));
        t.send(t.topic(), "m0");
        for (MessageConsumer subscriber : subscribers) take(subscriber, "m0");
        counters(t, t.topic(), "size=0 enqueueCount=1 dequeueCount=5 consumerCount=5");
        expect(t.consumer(t.topic()));
    }

    @Deep
    void experimentCommitFourRollBackTwo(Run t) throws Exception {
        Session session = t.session(SESSION_TRANSACTED, "jms.alwaysSyncSend=true");
        send(session, t.queue(), series(0, 4));
        counters(t, t.queue(), "size=0 enqueueCount=0");
        session.commit();
        send(session, t.queue(), series(4, 6));
        session.rollback();
        counters(t, t.queue(), "size=4 enqueueCount=4");
    }

    @Deep
    void experimentCommitThreeThenClose(Run t) throws Exception {
        t.send(t.queue(), series(0, 4));
        Session session = t.session(SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(t.queue());
        take(consumer, series(0, 3));
        session.commit();
        take(consumer, "m3");
        t.disconnect(session);
        counters(t, t.queue(), "size=1 enqueueCount=4 dequeueCount=3 inflightCount=0 consumerCount=0");
        deliveryCount(2, t.expectLeft(t.queue(), "m3"));
    }

    @Deep
    void experimentNeverCommit(Run t) throws Exception {
        t.send(t.queue(), series(0, 4));
        Session session = t.session(SESSION_TRANSACTED);
        take(session.createConsumer(t.queue()), series(0, 4));
        counters(t, t.queue(), "size=4 dequeueCount=0 inflightCount=4");
        t.disconnect(session);
        counters(t, t.queue(), "size=4 dequeueCount=0 inflightCount=0");
        t.expectLeft(t.queue(), series(0, 4));
    }

    @Deep
    void experimentSkipOneAcknowledgement(Run t) throws Exception {
        t.send(t.queue(), series(0, 6));
        MessageConsumer consumer = t.session(CLIENT_ACKNOWLEDGE).createConsumer(t.queue());
        for (String text : series(0, 2)) one(consumer, text).acknowledge();
        take(consumer, "m2");
        counters(t, t.queue(), "size=4 dequeueCount=2");
        one(consumer, "m3").acknowledge();
        counters(t, t.queue(), "size=2 dequeueCount=4");
        for (String text : series(4, 6)) one(consumer, text).acknowledge();
        counters(t, t.queue(), "size=0 dequeueCount=6");
    }

    @Deep
    void experimentRollBackAgainAndAgain(Run t) throws Exception {
        t.send(t.queue(), t.marked("poison"));
        Session session = t.session(SESSION_TRANSACTED, FAST_REDELIVERY);
        MessageConsumer consumer = session.createConsumer(t.queue());
        for (int delivery = 1; delivery <= 7; delivery++) {
            take(consumer, "poison");
            counters(t, t.queue(), "size=1 dequeueCount=0 inflightCount=1");
            session.rollback();
        }
        counters(t, t.queue(), "size=0 enqueueCount=1 dequeueCount=1 inflightCount=0");
        expect(t.deadLetters(), "poison");
    }

    @Deep
    void experimentNonPersistentMapsWait(Run t) throws Exception {
        sendMaps(t, t.queue(), NON_PERSISTENT);
        counters(t, t.queue(), "size=21 enqueueCount=21");
        expectMaps(t, t.queue());
        counters(t, t.queue(), "size=0 dequeueCount=21");
    }

    @BeforeRestart
    void beforeExperimentMaps(Run t) throws Exception {
        sendMaps(t, t.queue("volatile"), NON_PERSISTENT);
        sendMaps(t, t.queue("stored"), PERSISTENT);
        counters(t, t.queue("volatile"), "size=21");
    }

    @AfterRestart
    void afterExperimentMaps(Run t) throws Exception {
        counters(t, t.queue("stored"), "size=21 enqueueCount=0");
        t.expectLeft(t.queue("volatile"));
        expectMaps(t, t.queue("stored"));
        counters(t, t.queue("stored"), "size=0 enqueueCount=0 dequeueCount=21");
    }

    @Deep
    void experimentSubscribersGoOffline(Run t) throws Exception {
        t.subscribeAndLeave(t.topic(), null);
        t.consumer(t.topic()).close();
        t.send(t.topic(), series(0, 3));
        counters(t, t.topic(), "size=0 enqueueCount=3 consumerCount=1");
        expect(t.consumer(t.topic()));
        t.expectBacklog(t.topic(), null, series(0, 3));
    }

    @BeforeRestart
    void beforeExperimentWhichCombinationIsSafe(Run t) throws Exception {
        t.subscribeAndLeave(t.topic(), null);
        Session plain = t.session(AUTO_ACKNOWLEDGE);
        plain.createConsumer(t.topic());
        t.abandon(plain);
        for (Destination destination : List.of(t.queue(), t.topic())) {
            t.send(destination, t.text("volatile"), NON_PERSISTENT, 4, 0);
            t.send(destination, "stored");
        }
    }

    @AfterRestart
    void afterExperimentWhichCombinationIsSafe(Run t) throws Exception {
        counters(t, t.topic(), "consumerCount=1");
        expect(t.consumer(t.topic()));
        t.expectLeft(t.queue(), "stored");
        t.expectBacklog(t.topic(), null, "stored");
    }

    static void sendMaps(Run t, Queue queue, int deliveryMode) throws JMSException {
        for (int i = 0; i < 21; i++) {
            MapMessage map = t.home().createMapMessage();
            map.setInt("n", i);
            t.send(queue, map, deliveryMode, 4, 0);
        }
    }

    static void expectMaps(Run t, Queue queue) throws Exception {
        MessageConsumer consumer = t.consumer(queue);
        for (int i = 0; i < 21; i++) equal("n", i, ((MapMessage) next(consumer)).getInt("n"));
        expect(consumer);
    }
}
