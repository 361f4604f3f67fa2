package scenarios;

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

class TransactionTest {
    @Core
    void txSendCommitFourRollBackTwo(Run t) throws Exception {
        Queue queue = t.queue();
        commitFourOfSix(t.session(SESSION_TRANSACTED), queue);
        t.expectLeft(queue, series(0, 4));
    }

    @Core
    void txPublishCommitFourRollBackTwo(Run t) throws Exception {
        MessageConsumer subscriber = t.consumer(t.topic());
        commitFourOfSix(t.session(SESSION_TRANSACTED), t.topic());
        expect(subscriber, series(0, 4));
    }

    @Core
    void txReceiveFourCommitThree(Run t) throws Exception {
        t.send(t.queue(), series(0, 4));
        Session session = t.session(SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(t.queue());
        take(consumer, series(0, 3));
        session.commit();
        take(consumer, "m3");
        t.disconnect(session);
        deliveryCount(2, t.expectLeft(t.queue(), "m3"));
    }

    @Core
    void txSendsInvisibleUntilCommit(Run t) throws Exception {
        MessageConsumer consumer = t.consumer(t.queue());
        Session session = t.session(SESSION_TRANSACTED);
        send(session, t.queue(), series(0, 4));
        expect(consumer);
        equal("browsed before commit", List.of(), t.browse(t.queue()));
        session.commit();
        expect(consumer, series(0, 4));
    }

    @Core
    void txCloseDiscardsUncommittedSends(Run t) throws Exception {
        MessageConsumer subscriber = t.consumer(t.topic());
        Session session = t.session(SESSION_TRANSACTED);
        send(session, t.queue(), "lost");
        send(session, t.topic(), "lost");
        t.disconnect(session);
        expect(subscriber);
        t.expectLeft(t.queue());
    }

    @Core
    void txConsumerThatNeverCommits(Run t) throws Exception {
        t.send(t.queue(), series(0, 4));
        for (int round = 1; round <= 3; round++) {
            Session session = t.session(SESSION_TRANSACTED);
            deliveryCount(round, expect(session.createConsumer(t.queue()), series(0, 4)));
            t.disconnect(session);
        }
        deliveryCount(4, t.expectLeft(t.queue(), series(0, 4)));
    }

    @Core
    void txRollbackRedeliversInOrder(Run t) throws Exception {
        t.send(t.queue(), series(0, 3));
        Session session = t.session(SESSION_TRANSACTED, FAST_REDELIVERY);
        MessageConsumer consumer = session.createConsumer(t.queue());
        deliveryCount(1, take(consumer, series(0, 3)));
        session.rollback();
        deliveryCount(2, take(consumer, series(0, 3)));
        session.commit();
        t.disconnect(session);
        t.expectLeft(t.queue());
    }

    @Core
    void txIgnoresAcknowledgeMode(Run t) throws Exception {
        t.send(t.queue(), "m0");
        Connection connection = t.connect();
        Session session = connection.createSession(true, CLIENT_ACKNOWLEDGE);
        equal("mode", SESSION_TRANSACTED, session.getAcknowledgeMode());
        next(session.createConsumer(t.queue())).acknowledge();
        connection.close();
        deliveryCount(2, t.expectLeft(t.queue(), "m0"));
    }

    @Core
    void txModeOnPlainSessionThrows(Run t) throws Exception {
        Connection connection = t.connect();
        fails(JMSException.class, () -> connection.createSession(false, SESSION_TRANSACTED));
        Session plain = connection.createSession(false, AUTO_ACKNOWLEDGE);
        fails(jakarta.jms.IllegalStateException.class, plain::commit);
    }

    @Wide
    void crashedProducerLosesOpenTransaction(Run t) throws Exception {
        Session session = t.session(SESSION_TRANSACTED, "jms.alwaysSyncSend=true");
        send(session, t.queue(), "kept");
        session.commit();
        send(session, t.queue(), "lost");
        t.cutSocket(session);
        t.expectLeft(t.queue(), "kept");
    }

    @Wide
    void txMovesMessageAtomically(Run t) throws Exception {
        t.send(t.queue("in"), "job");
        Session session = t.session(SESSION_TRANSACTED, FAST_REDELIVERY);
        MessageConsumer consumer = session.createConsumer(t.queue("in"));
        take(consumer, "job");
        send(session, t.queue("out"), "first try");
        session.rollback();
        take(consumer, "job");
        send(session, t.queue("out"), "second try");
        session.commit();
        t.disconnect(session);
        t.expectLeft(t.queue("in"));
        t.expectLeft(t.queue("out"), "second try");
    }

    @Wide
    void txRollbackCountStaysInTheClient(Run t) throws Exception {
        t.send(t.queue(), "m0");
        Session session = t.session(SESSION_TRANSACTED, FAST_REDELIVERY);
        MessageConsumer consumer = session.createConsumer(t.queue());
        for (int i = 0; i < 3; i++) {
            take(consumer, "m0");
            session.rollback();
        }
        t.disconnect(session);
        // The broker counts consumers that gave the message back, not their rollbacks.
        deliveryCount(2, t.expectLeft(t.queue(), "m0"));
    }

    @Deep
    void producerTransactionIdNamesEachTransaction(Run t) throws Exception {
        Session session = t.session(SESSION_TRANSACTED);
        MessageProducer producer = session.createProducer(t.queue());
        List<String> ids = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            Message message = t.text("m" + i);
            producer.send(message);
            ids.add(message.getStringProperty("JMSXProducerTXID"));
            if (i % 3 == 2) session.commit();
        }
        t.send(t.queue(), "m6");
        ids.add(null);
        contains(ids.get(0), "TX:ID:");
        MessageConsumer consumer = t.consumer(t.queue());
        for (String id : ids) equal("JMSXProducerTXID", id, next(consumer).getStringProperty("JMSXProducerTXID"));
    }

    @Deep
    void txConsumerClosedBeforeCommit(Run t) throws Exception {
        t.send(t.queue(), series(0, 3));
        Session session = t.session(SESSION_TRANSACTED);
        for (boolean commit : new boolean[] {true, false}) {
            MessageConsumer consumer = session.createConsumer(t.queue());
            take(consumer, commit ? "m0" : "m1");
            consumer.close();
            if (commit) session.commit();
            else session.rollback();
        }
        t.expectLeft(t.queue(), "m1", "m2");
    }

    @Deep
    void txSessionsOfOneConnectionAreSeparate(Run t) throws Exception {
        Connection connection = t.connect();
        Session kept = connection.createSession(true, SESSION_TRANSACTED);
        Session closed = connection.createSession(true, SESSION_TRANSACTED);
        send(closed, t.queue(), "lost");
        send(kept, t.queue(), "kept");
        closed.close();
        kept.commit();
        t.expectLeft(t.queue(), "kept");
    }

    @Deep
    void txOrderIsThatOfTheCommits(Run t) throws Exception {
        MessageConsumer consumer = t.consumer(t.queue());
        Session slow = t.session(SESSION_TRANSACTED, "jms.alwaysSyncSend=true");
        send(slow, t.queue(), "sent first");
        t.sendBatch(t.queue(), "committed first");
        take(consumer, "committed first");
        slow.commit();
        expect(consumer, "sent first");
    }

    @Deep
    void txRollbackOfABatchDeadLettersAllOfIt(Run t) throws Exception {
        t.send(t.queue(), t.marked("a"), t.marked("b"), t.text("next"));
        Session session = t.session(SESSION_TRANSACTED, NO_REDELIVERY);
        MessageConsumer consumer = session.createConsumer(t.queue());
        take(consumer, "a", "b");
        session.rollback();
        expect(t.deadLetters(), "a", "b");
        expect(consumer, "next");
    }

    @BeforeRestart
    void beforeCommittedMoveIsWhole(Run t) throws Exception {
        t.send(t.queue("in"), "m0", "m1");
        Session session = t.session(SESSION_TRANSACTED, "jms.alwaysSyncSend=true");
        MessageConsumer consumer = session.createConsumer(t.queue("in"));
        send(session, t.queue("out"), text(next(consumer)));
        session.commit();
        send(session, t.queue("out"), text(next(consumer)));
        t.abandon(session);
    }

    @AfterRestart
    void afterCommittedMoveIsWhole(Run t) throws Exception {
        t.expectLeft(t.queue("in"), "m1");
        t.expectLeft(t.queue("out"), "m0");
    }

    @Deep
    void txAcknowledgedIndividually(Run t) throws Exception {
        t.send(t.queue(), series(0, 4));
        Session session = t.session(SESSION_TRANSACTED, "jms.transactedIndividualAck=true", FAST_REDELIVERY);
        MessageConsumer consumer = session.createConsumer(t.queue());
        take(consumer, "m0", "m1");
        session.rollback();
        take(consumer, "m0", "m1");
        session.commit();
        take(consumer, "m2");
        t.disconnect(session);
        t.expectLeft(t.queue(), "m2", "m3");
    }

    @Deep
    void txCommitsFewerThanItRolledBack(Run t) throws Exception {
        t.send(t.queue(), series(0, 4));
        Session session = t.session(SESSION_TRANSACTED, FAST_REDELIVERY);
        MessageConsumer consumer = session.createConsumer(t.queue());
        take(consumer, series(0, 4));
        session.rollback();
        take(consumer, "m0");
        session.commit();
        counters(t, t.queue(), "size=3 dequeueCount=1");
        t.disconnect(session);
        t.expectLeft(t.queue(), series(1, 4));
    }
}
