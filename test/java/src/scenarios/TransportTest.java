package scenarios;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import scenarios.support.*;

class TransportTest {
    @Wide
    void asyncSendWithProducerWindow(Run t) throws Exception {
        // The window holds about three messages, so this stalls unless the broker confirms them.
        Session session = t.session(AUTO_ACKNOWLEDGE, "jms.useAsyncSend=true", "jms.producerWindowSize=4096");
        MessageConsumer subscriber = t.consumer(t.topic());
        send(session, t.queue(), series(0, 100));
        send(session, t.topic(), series(0, 100));
        t.expectLeft(t.queue(), series(0, 100));
        expect(subscriber, series(0, 100));
    }

    @Wide
    void wireLooseEncoding(Run t) throws Exception {
        checkUsable(t, t.connect("wireFormat.tightEncodingEnabled=false"));
    }

    @Wide
    void wireWithoutCache(Run t) throws Exception {
        checkUsable(t, t.connect("wireFormat.cacheEnabled=false"));
    }

    @Wide
    void wireWithoutStackTraces(Run t) throws Exception {
        Session session = t.sessionAs(t.name, AUTO_ACKNOWLEDGE, "wireFormat.stackTraceEnabled=false");
        fails(InvalidDestinationException.class, () -> session.unsubscribe("never-made"));
    }

    @Wide
    void wireCacheWrapsAround(Run t) throws Exception {
        // Each producer brings a new cacheable id, and the cache has 1024 slots.
        Session session = t.session(SESSION_TRANSACTED);
        for (String text : series(0, 1200)) send(session, t.queue(), text);
        session.commit();
        t.expectLeft(t.queue(), series(0, 1200));
    }

    @Wide
    void idleConnectionKeptAlive(Run t) throws Exception {
        Connection connection = t.connect(
                "wireFormat.maxInactivityDuration=2000", "wireFormat.maxInactivityDurationInitalDelay=500");
        Thread.sleep(6500);
        checkUsable(t, connection);
    }

    @Wide
    void manySessionsOnOneConnection(Run t) throws Exception {
        Connection connection = t.connect();
        Inbox inbox = new Inbox();
        for (int i = 0; i < 50; i++) {
            connection.createSession(false, AUTO_ACKNOWLEDGE).createConsumer(t.topic()).setMessageListener(inbox);
        }
        t.send(t.topic(), "m0");
        expect(inbox, repeated("m0", 50));
    }
}
