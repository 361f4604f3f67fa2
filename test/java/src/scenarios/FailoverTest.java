package scenarios;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import scenarios.support.*;

class FailoverTest {
    @Wide
    void failoverUrl(Run t) throws Exception {
        checkUsable(t, t.connectWithFailover());
    }

    @Wide
    void failoverRestoresConsumerAndProducer(Run t) throws Exception {
        Connection connection = t.connectWithFailover();
        Session session = connection.createSession(false, AUTO_ACKNOWLEDGE);
        MessageConsumer consumer = session.createConsumer(t.queue());
        MessageProducer producer = session.createProducer(t.queue());
        producer.send(t.text("before"));
        expect(consumer, "before");
        socketOf(connection).close();
        producer.send(t.text("after"));
        expect(consumer, "after");
    }

    @Wide
    void failoverReplaysOpenSendTransaction(Run t) throws Exception {
        Connection connection = t.connectWithFailover();
        Session session = connection.createSession(true, SESSION_TRANSACTED);
        MessageProducer producer = session.createProducer(t.queue());
        producer.send(t.text("m0"));
        socketOf(connection).close();
        producer.send(t.text("m1"));
        session.commit();
        t.expectLeft(t.queue(), "m0", "m1");
    }

    @Deep
    void failoverResendIsStoredOnce(Run t) throws Exception {
        try (Relay relay = new Relay()) {
            t.subscribeAndLeave(t.topic(), null);
            Session session =
                    t.adopt(factory(relay.failoverUrl()).createConnection()).createSession(false, AUTO_ACKNOWLEDGE);
            for (Destination destination : List.of(t.queue(), t.topic())) {
                MessageProducer producer = session.createProducer(destination);
                producer.send(t.text("m0"));
                Message unconfirmed = t.text("m1");
                relay.loseReplies();
                Future<?> sending = inBackground(() -> {
                    producer.send(unconfirmed);
                    return null;
                });
                counters(t, destination, "enqueueCount=2");
                relay.cut();
                sending.get();
                producer.send(t.text("m2"));
                counters(t, destination, "enqueueCount=3");
            }
            t.expectLeft(t.queue(), series(0, 3));
            t.expectBacklog(t.topic(), null, series(0, 3));
        }
    }

    @Deep
    void failoverCommitWithLostReplyIsAppliedOnce(Run t) throws Exception {
        try (Relay relay = new Relay()) {
            Session session =
                    t.adopt(factory(relay.failoverUrl()).createConnection()).createSession(true, SESSION_TRANSACTED);
            session.createProducer(t.queue()).send(t.text("m0"));
            relay.loseReplies();
            Future<?> committing = inBackground(() -> fails(TransactionRolledBackException.class, session::commit));
            counters(t, t.queue(), "enqueueCount=1");
            relay.cut();
            committing.get();
            t.expectLeft(t.queue(), "m0");
        }
    }

    @Deep
    void failoverRestoresDurableSubscriber(Run t) throws Exception {
        Connection connection =
                t.adopt(factory("failover:(" + url() + ")?initialReconnectDelay=200").createConnection());
        connection.setClientID(t.name);
        connection.start();
        MessageConsumer subscriber =
                connection.createSession(false, AUTO_ACKNOWLEDGE).createDurableSubscriber(t.topic(), SUBSCRIPTION);
        t.send(t.topic(), "before");
        expect(subscriber, "before");
        socketOf(connection).close();
        t.send(t.topic(), "meanwhile");
        expect(subscriber, "meanwhile");
    }

    @Deep
    void failoverRestoresTemporaryQueue(Run t) throws Exception {
        Connection connection = t.connectWithFailover();
        Session session = connection.createSession(false, AUTO_ACKNOWLEDGE);
        TemporaryQueue temporary = session.createTemporaryQueue();
        MessageConsumer consumer = session.createConsumer(temporary);
        socketOf(connection).close();
        send(session, t.queue(), "reconnected");
        send(t.session(AUTO_ACKNOWLEDGE, "jms.watchTopicAdvisories=false"), temporary, "m0");
        expect(consumer, "m0");
    }

    @Deep
    void failoverRestoresWaitingPull(Run t) throws Exception {
        Connection connection = t.connectWithFailover();
        Queue pulled = t.withOptions(t.queue(), "consumer.prefetchSize=0");
        MessageConsumer consumer = connection.createSession(false, AUTO_ACKNOWLEDGE).createConsumer(pulled);
        Future<Message> waiting = inBackground(consumer::receive);
        Thread.sleep(QUIET_MS);
        socketOf(connection).close();
        send(connection.createSession(false, AUTO_ACKNOWLEDGE), t.queue(), "m0");
        equal("text", "m0", text(waiting.get(WAIT_MS, TimeUnit.MILLISECONDS)));
    }

    @Deep
    void failoverLosesNoUncommittedReceive(Run t) throws Exception {
        t.send(t.queue(), "m0");
        Connection connection = t.connectWithFailover();
        Session session = connection.createSession(true, SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(t.queue());
        take(consumer, "m0");
        socketOf(connection).close();
        send(connection.createSession(false, AUTO_ACKNOWLEDGE), t.queue("other"), "reconnected");
        session.rollback();
        take(consumer, "m0");
        session.commit();
        counters(t, t.queue(), "size=0 dequeueCount=1");
    }
}
