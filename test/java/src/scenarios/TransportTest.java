package scenarios;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.ActiveMQConnection;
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

    @Deep
    void producerWindowReopensOnEveryRoute(Run t) throws Exception {
        Queue billing = t.virtualQueue("billing");
        Session session = t.session(SESSION_TRANSACTED, "jms.producerWindowSize=4096");
        for (Destination to : List.of(t.queue(), t.queues("a", "b"), t.virtualTopic(), t.topic())) send(session, to,
                series(0, 30));
        session.commit();
        for (Queue queue : List.of(t.queue(), t.queue("a"), t.queue("b"), billing)) t.expectLeft(queue, series(0, 30));
    }

    @Deep
    void asyncSendReportsARefusalToTheListener(Run t) throws Exception {
        TemporaryQueue temporary = t.home().createTemporaryQueue();
        Connection connection =
                t.mayFail(factory(url("jms.useAsyncSend=true", "jms.watchTopicAdvisories=false")).createConnection());
        BlockingQueue<Throwable> errors = new LinkedBlockingQueue<>();
        ((ActiveMQConnection) connection).setClientInternalExceptionListener(errors::add);
        connection.setExceptionListener(errors::add);
        Session session = connection.createSession(false, AUTO_ACKNOWLEDGE);
        temporary.delete();
        session.createProducer(null).send(temporary, t.text("m0"));
        contains(String.valueOf(errors.poll(WAIT_MS, TimeUnit.MILLISECONDS)), "does not exist");
        checkUsable(t, connection);
    }

    @Deep
    void wireWithoutSizePrefixIsNegotiatedAway(Run t) throws Exception {
        checkUsable(t, t.connect("wireFormat.sizePrefixDisabled=true"));
    }

    @Deep
    void brokerStampsArrivalAndDispatch(Run t) throws Exception {
        Message got = t.roundTrip(t.text("m0"));
        atLeast("JMSActiveMQBrokerInTime", 1, got.getLongProperty("JMSActiveMQBrokerInTime"));
        atLeast("JMSActiveMQBrokerOutTime", got.getLongProperty("JMSActiveMQBrokerInTime"),
                got.getLongProperty("JMSActiveMQBrokerOutTime"));
    }
}
