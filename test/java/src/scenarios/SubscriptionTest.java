package scenarios;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.apache.activemq.ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.List;
import org.apache.activemq.command.ActiveMQMessage;
import scenarios.support.*;

class SubscriptionTest {
    @Core
    void durableGetsOfflineMessages(Run t) throws Exception {
        t.send(t.topic(), "before subscribing");
        t.subscribeAndLeave(t.topic(), null);
        t.send(t.topic(), series(0, 3));
        t.expectBacklog(t.topic(), null, series(0, 3));
        t.expectBacklog(t.topic(), null);
    }

    @Core
    void durableGetsOfflineNonPersistentMessages(Run t) throws Exception {
        t.subscribeAndLeave(t.topic(), null);
        for (String text : series(0, 3)) t.send(t.topic(), t.text(text), NON_PERSISTENT, 4, 0);
        t.expectBacklog(t.topic(), null, series(0, 3));
    }

    @Wide
    void noLocal(Run t) throws Exception {
        Session session = t.session(AUTO_ACKNOWLEDGE);
        MessageConsumer subscriber = session.createConsumer(t.topic(), null, true);
        send(t.connectionOf(session).createSession(false, AUTO_ACKNOWLEDGE), t.topic(), "own");
        t.send(t.topic(), "foreign");
        expect(subscriber, "foreign");
    }

    @Wide
    void durableUnsubscribeDropsBacklog(Run t) throws Exception {
        t.subscribeAndLeave(t.topic(), null);
        t.send(t.topic(), "dropped");
        Session session = t.sessionAs(t.name, AUTO_ACKNOWLEDGE);
        session.unsubscribe(SUBSCRIPTION);
        t.send(t.topic(), "unheard");
        expect(session.createDurableSubscriber(t.topic(), SUBSCRIPTION));
    }

    @Wide
    void durableUnsubscribeUnknownRefused(Run t) throws Exception {
        Session session = t.sessionAs(t.name, AUTO_ACKNOWLEDGE);
        fails(InvalidDestinationException.class, () -> session.unsubscribe("never-made"));
    }

    @Wide
    void durableInUseIsProtected(Run t) throws Exception {
        Session session = t.sessionAs(t.name, AUTO_ACKNOWLEDGE);
        MessageConsumer subscriber = session.createDurableSubscriber(t.topic(), SUBSCRIPTION);
        fails(JMSException.class, () -> session.unsubscribe(SUBSCRIPTION));
        fails(JMSException.class, () -> session.createDurableSubscriber(t.topic(), SUBSCRIPTION));
        t.send(t.topic(), "m0");
        expect(subscriber, "m0");
    }

    @Wide
    void durableSelectorFiltersOffline(Run t) throws Exception {
        t.subscribeAndLeave(t.topic(), "n > 1");
        t.send(t.topic(), t.text("a", "n", 1), t.text("b", "n", 2));
        t.expectBacklog(t.topic(), "n > 1", "b");
    }

    @Wide
    void durableSelectorChangeDropsBacklog(Run t) throws Exception {
        t.subscribeAndLeave(t.topic(), "n > 1");
        t.send(t.topic(), t.text("old", "n", 9));
        t.expectBacklog(t.topic(), "n > 2");
        t.send(t.topic(), t.text("too small", "n", 2), t.text("new", "n", 3));
        t.expectBacklog(t.topic(), "n > 2", "new");
    }

    @Wide
    void durableUnacknowledgedReturns(Run t) throws Exception {
        Session session = t.sessionAs(t.name, CLIENT_ACKNOWLEDGE);
        MessageConsumer subscriber = session.createDurableSubscriber(t.topic(), SUBSCRIPTION);
        t.send(t.topic(), series(0, 3));
        one(subscriber, "m0").acknowledge();
        take(subscriber, "m1", "m2");
        t.disconnect(session);
        deliveryCount(2, t.expectBacklog(t.topic(), null, "m1", "m2"));
    }

    @Wide
    void durableSubscriptionsAreIndependent(Run t) throws Exception {
        Session session = t.sessionAs(t.name, AUTO_ACKNOWLEDGE);
        for (String name : List.of("first", "second")) session.createDurableSubscriber(t.topic(), name).close();
        t.sendBatch(t.topic(), series(0, 250));
        for (String name : List.of("first", "second")) {
            expect(session.createDurableSubscriber(t.topic(), name), series(0, 250));
        }
    }

    @Deep
    void durableNoLocal(Run t) throws Exception {
        Session session = t.sessionAs(t.name, AUTO_ACKNOWLEDGE);
        MessageConsumer subscriber = session.createDurableSubscriber(t.topic(), SUBSCRIPTION, null, true);
        send(session, t.topic(), "own");
        t.send(t.topic(), "foreign");
        expect(subscriber, "foreign");
        subscriber.close();
        send(session, t.topic(), "own while offline");
        t.send(t.topic(), "foreign while offline");
        expect(session.createDurableSubscriber(t.topic(), SUBSCRIPTION, null, true), "foreign while offline");
    }

    @Deep
    void durableNoLocalChangeDropsBacklog(Run t) throws Exception {
        t.subscribeAndLeave(t.topic(), null);
        t.send(t.topic(), "old");
        expect(t.sessionAs(t.name, AUTO_ACKNOWLEDGE).createDurableSubscriber(t.topic(), SUBSCRIPTION, null, true));
    }

    @Deep
    void durableTopicChangeDropsBacklog(Run t) throws Exception {
        t.subscribeAndLeave(t.topic("a"), null);
        t.send(t.topic("a"), "old");
        t.expectBacklog(t.topic("b"), null);
        t.send(t.topic("a"), "unheard");
        t.send(t.topic("b"), "new");
        t.expectBacklog(t.topic("b"), null, "new");
    }

    @Deep
    void durableNameBelongsToItsClientId(Run t) throws Exception {
        t.subscribeAndLeave(t.topic(), null);
        t.send(t.topic(), "m0");
        Session stranger = t.sessionAs(t.name + "-stranger", AUTO_ACKNOWLEDGE);
        fails(InvalidDestinationException.class, () -> stranger.unsubscribe(SUBSCRIPTION));
        expect(stranger.createDurableSubscriber(t.topic(), SUBSCRIPTION));
        t.expectBacklog(t.topic(), null, "m0");
    }

    @Deep
    void durableInTransaction(Run t) throws Exception {
        t.subscribeAndLeave(t.topic(), null);
        commitFourOfSix(t.session(SESSION_TRANSACTED), t.topic());
        Session session = t.sessionAs(t.name, SESSION_TRANSACTED, FAST_REDELIVERY);
        MessageConsumer subscriber = session.createDurableSubscriber(t.topic(), SUBSCRIPTION);
        take(subscriber, "m0", "m1");
        session.rollback();
        deliveryCount(2, take(subscriber, "m0", "m1"));
        session.commit();
        take(subscriber, "m2");
        t.disconnect(session);
        t.expectBacklog(t.topic(), null, "m2", "m3");
    }

    @Deep
    void durableAcknowledgedIndividually(Run t) throws Exception {
        Session session = t.sessionAs(t.name, INDIVIDUAL_ACKNOWLEDGE);
        MessageConsumer subscriber = session.createDurableSubscriber(t.topic(), SUBSCRIPTION);
        t.send(t.topic(), series(0, 3));
        take(subscriber, series(0, 3)).get(1).acknowledge();
        t.disconnect(session);
        t.expectBacklog(t.topic(), null, "m0", "m2");
    }

    @Deep
    void durableBacklogBeyondPrefetch(Run t) throws Exception {
        t.subscribeAndLeave(t.topic(), null);
        t.sendBatch(t.topic(), series(0, 1500));
        t.expectBacklog(t.topic(), null, series(0, 1500));
    }

    @Deep
    void durableAndPlainSubscribersPull(Run t) throws Exception {
        Session session = t.sessionAs(t.name, AUTO_ACKNOWLEDGE, prefetch(0));
        List<MessageConsumer> subscribers = List.of(
                session.createDurableSubscriber(t.topic(), SUBSCRIPTION), t.consumer(t.topic(), prefetch(0)));
        t.send(t.topic(), series(0, 3));
        for (MessageConsumer subscriber : subscribers) expect(subscriber, series(0, 3));
    }

    @Deep
    void durablePoisonIsDeadLettered(Run t) throws Exception {
        Session session = t.sessionAs(t.name, SESSION_TRANSACTED, NO_REDELIVERY);
        MessageConsumer subscriber = session.createDurableSubscriber(t.topic(), SUBSCRIPTION);
        t.send(t.topic(), t.marked("poison"));
        take(subscriber, "poison");
        session.rollback();
        equal("origin", t.topic(), ((ActiveMQMessage) one(t.deadLetters(), "poison")).getOriginalDestination());
        t.disconnect(session);
        t.expectBacklog(t.topic(), null);
    }

    @Deep
    void durableExpiredIsDeadLettered(Run t) throws Exception {
        t.subscribeAndLeave(t.topic(), null);
        t.send(t.topic(), t.marked("stale"), PERSISTENT, 4, 1500);
        t.send(t.topic(), "fresh");
        Thread.sleep(1600);
        t.expectBacklog(t.topic(), null, "fresh");
        expect(t.deadLetters(), "stale");
    }

    @Deep
    void plainSubscriberPoisonIsDropped(Run t) throws Exception {
        Session session = t.session(SESSION_TRANSACTED, NO_REDELIVERY);
        MessageConsumer subscriber = session.createConsumer(t.topic());
        t.send(t.topic(), t.marked("poison"), t.text("next"));
        take(subscriber, "poison");
        session.rollback();
        expect(subscriber, "next");
        expect(t.deadLetters());
    }

    @Deep
    void slowSubscriberMissesNothingAndHoldsUpNobody(Run t) throws Exception {
        MessageConsumer slow = t.consumer(t.topic(), prefetch(10));
        MessageConsumer quick = t.consumer(t.topic());
        t.sendBatch(t.topic(), series(0, 1500));
        expect(quick, series(0, 1500));
        expect(slow, series(0, 1500));
    }

    @BeforeRestart
    void beforeDurablesKeepTheirOwnPlace(Run t) throws Exception {
        Session session = t.sessionAs(t.name, INDIVIDUAL_ACKNOWLEDGE);
        MessageConsumer ahead = session.createDurableSubscriber(t.topic(), "ahead");
        session.createDurableSubscriber(t.topic(), "behind").close();
        t.send(t.topic(), series(0, 3));
        take(ahead, series(0, 3)).get(1).acknowledge();
    }

    @AfterRestart
    void afterDurablesKeepTheirOwnPlace(Run t) throws Exception {
        Session session = t.sessionAs(t.name, AUTO_ACKNOWLEDGE);
        expect(session.createDurableSubscriber(t.topic(), "ahead"), "m0", "m2");
        expect(session.createDurableSubscriber(t.topic(), "behind"), series(0, 3));
    }

    @BeforeRestart
    void beforeNoLocalDurableSurvives(Run t) throws Exception {
        t.sessionAs(t.name, AUTO_ACKNOWLEDGE).createDurableSubscriber(t.topic(), SUBSCRIPTION, null, true).close();
        t.send(t.topic(), "m0");
    }

    @AfterRestart
    void afterNoLocalDurableSurvives(Run t) throws Exception {
        expect(t.sessionAs(t.name, AUTO_ACKNOWLEDGE).createDurableSubscriber(t.topic(), SUBSCRIPTION, null, true),
                "m0");
    }

    @Deep
    void durableFlagsOnlyWhatItSaw(Run t) throws Exception {
        Session session = t.sessionAs(t.name, CLIENT_ACKNOWLEDGE);
        MessageConsumer subscriber = session.createDurableSubscriber(t.topic(), SUBSCRIPTION);
        t.send(t.topic(), "m0", "m1");
        take(subscriber, "m0");
        subscriber.close();
        t.disconnect(session);
        List<Message> left = t.expectBacklog(t.topic(), null, "m0", "m1");
        deliveryCount(2, left.subList(0, 1));
        deliveryCount(1, left.subList(1, 2));
    }

    @Deep
    void durableSubscriberPerTransaction(Run t) throws Exception {
        t.subscribeAndLeave(t.topic(), null);
        t.sendBatch(t.topic(), series(0, 10));
        Session session = t.sessionAs(t.name, SESSION_TRANSACTED);
        for (String text : series(0, 10)) {
            MessageConsumer subscriber = session.createDurableSubscriber(t.topic(), SUBSCRIPTION);
            take(subscriber, text);
            subscriber.close();
            session.commit();
        }
        t.disconnect(session);
        t.expectBacklog(t.topic(), null);
    }

    @Deep
    void subscriberWhoJoinsBeforeTheCommitIsServed(Run t) throws Exception {
        Session publisher = t.session(SESSION_TRANSACTED, "jms.alwaysSyncSend=true");
        send(publisher, t.topic(), "m0");
        MessageConsumer subscriber = t.consumer(t.topic());
        publisher.commit();
        expect(subscriber, "m0");
    }

    @Deep
    void retroactiveConsumerGetsTheRetainedMessage(Run t) throws Exception {
        t.send(t.topic(), t.text("old", "ActiveMQ.Retain", true), t.text("latest", "ActiveMQ.Retain", true),
                t.text("plain"));
        expect(t.consumer(t.topic()));
        expect(t.consumer(t.topic(), "jms.useRetroactiveConsumer=true"), "latest");
    }
}
