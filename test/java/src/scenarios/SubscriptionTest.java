package scenarios;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static scenarios.support.Checks.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.List;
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
}
