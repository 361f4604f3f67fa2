package scenarios;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.apache.activemq.ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.activemq.ActiveMQConnection;
import scenarios.support.*;

/**
 * Each pair shares fixed names, so run before-restart once, then after-restart once, on a fresh data folder.
 * Wherever something must be gone, something else must have stayed, so a broker that forgets all passes none.
 */
class RestartTest {
    @BeforeRestart
    void beforePersistentSurvivesInOrder(Run t) throws Exception {
        t.send(t.queue(), series(0, 50));
        t.sendBatch(t.queue(), series(50, 1500));
    }

    @AfterRestart
    void afterPersistentSurvivesInOrder(Run t) throws Exception {
        t.send(t.queue(), "m1500");
        t.expectLeft(t.queue(), series(0, 1501));
    }

    @BeforeRestart
    void beforeNonPersistentIsLost(Run t) throws Exception {
        t.send(t.queue(), t.text("volatile"), NON_PERSISTENT, 4, 0);
        t.send(t.queue(), "stored");
        equal("waiting", Set.of("volatile", "stored"), new HashSet<>(t.browse(t.queue())));
    }

    @AfterRestart
    void afterNonPersistentIsLost(Run t) throws Exception {
        t.expectLeft(t.queue(), "stored");
    }

    @BeforeRestart
    void beforeHeadersPropertiesAndBodySurvive(Run t) throws Exception {
        Message message = withTypedProperties(t.bytes(randomBytes(1 << 20)));
        message.setJMSCorrelationID(AWKWARD_TEXT);
        message.setJMSReplyTo(t.topic());
        message.setJMSType("invoice");
        t.send(t.queue(), message, PERSISTENT, 7, 86_400_000);
        t.send(t.queue(), message.getJMSMessageID());
    }

    @AfterRestart
    void afterHeadersPropertiesAndBodySurvive(Run t) throws Exception {
        MessageConsumer consumer = t.consumer(t.queue());
        Message got = next(consumer);
        checkTypedProperties(got);
        equal("bytes", randomBytes(1 << 20), bytes(got));
        equal("JMSCorrelationID", AWKWARD_TEXT, got.getJMSCorrelationID());
        equal("JMSReplyTo", t.topic(), got.getJMSReplyTo());
        equal("JMSType", "invoice", got.getJMSType());
        equal("JMSPriority", 7, got.getJMSPriority());
        equal("JMSExpiration", got.getJMSTimestamp() + 86_400_000, got.getJMSExpiration());
        expect(consumer, got.getJMSMessageID());
    }

    @BeforeRestart
    void beforeAcknowledgedStayGone(Run t) throws Exception {
        t.send(t.queue(), series(0, 6));
        Session session = t.session(INDIVIDUAL_ACKNOWLEDGE);
        List<Message> messages = take(session.createConsumer(t.queue()), series(0, 6));
        for (int i : new int[] {0, 1, 4}) messages.get(i).acknowledge();
    }

    @AfterRestart
    void afterAcknowledgedStayGone(Run t) throws Exception {
        t.expectLeft(t.queue(), "m2", "m3", "m5");
    }

    @BeforeRestart
    void beforeUncommittedSendsStayGone(Run t) throws Exception {
        Session session = t.session(SESSION_TRANSACTED, "jms.alwaysSyncSend=true");
        commitFourOfSix(session, t.queue());
        send(session, t.queue(), "never committed");
        t.abandon(session);
    }

    @AfterRestart
    void afterUncommittedSendsStayGone(Run t) throws Exception {
        t.expectLeft(t.queue(), series(0, 4));
    }

    @BeforeRestart
    void beforeUncommittedReceivesReturn(Run t) throws Exception {
        t.send(t.queue(), series(0, 4));
        Session session = t.session(SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(t.queue());
        take(consumer, series(0, 3));
        session.commit();
        take(consumer, "m3");
        t.abandon(session);
    }

    @AfterRestart
    void afterUncommittedReceivesReturn(Run t) throws Exception {
        t.expectLeft(t.queue(), "m3");
    }

    @BeforeRestart
    void beforeDurableBacklogSurvives(Run t) throws Exception {
        t.subscribeAndLeave(t.topic(), null);
        t.send(t.topic(), "consumed");
        t.expectBacklog(t.topic(), null, "consumed");
        t.send(t.topic(), t.text("volatile"), NON_PERSISTENT, 4, 0);
        t.send(t.topic(), series(0, 3));
    }

    @AfterRestart
    void afterDurableBacklogSurvives(Run t) throws Exception {
        t.send(t.topic(), "m3");
        t.expectBacklog(t.topic(), null, series(0, 4));
    }

    @BeforeRestart
    void beforeEmptyDurableSubscriptionKeepsSelector(Run t) throws Exception {
        t.subscribeAndLeave(t.topic(), "n > 1");
    }

    @AfterRestart
    void afterEmptyDurableSubscriptionKeepsSelector(Run t) throws Exception {
        t.send(t.topic(), t.text("a", "n", 1), t.text("b", "n", 2));
        t.expectBacklog(t.topic(), "n > 1", "b");
    }

    @BeforeRestart
    void beforeUnsubscribedStaysGone(Run t) throws Exception {
        Session session = t.sessionAs(t.name, AUTO_ACKNOWLEDGE);
        for (String name : List.of("kept", "dropped")) {
            session.createDurableSubscriber(t.topic(), name).close();
        }
        t.send(t.topic(), "m0");
        session.unsubscribe("dropped");
    }

    @AfterRestart
    void afterUnsubscribedStaysGone(Run t) throws Exception {
        Session session = t.sessionAs(t.name, AUTO_ACKNOWLEDGE);
        fails(InvalidDestinationException.class, () -> session.unsubscribe("dropped"));
        expect(session.createDurableSubscriber(t.topic(), "kept"), "m0");
    }

    @BeforeRestart
    void beforeDeadLetterSurvives(Run t) throws Exception {
        t.send(t.queue(), t.marked("poison"));
        rejectOne(t.session(SESSION_TRANSACTED, NO_REDELIVERY), t.queue());
    }

    @AfterRestart
    void afterDeadLetterSurvives(Run t) throws Exception {
        expect(t.deadLetters(), "poison");
        t.expectLeft(t.queue());
    }

    @BeforeRestart
    void beforeDrainedQueueStillExists(Run t) throws Exception {
        t.roundTrip(t.text("m0"));
    }

    @AfterRestart
    void afterDrainedQueueStillExists(Run t) throws Exception {
        var source = ((ActiveMQConnection) t.connect()).getDestinationSource();
        eventually("queue listed", () -> source.getQueues().contains(t.queue()));
    }

    @BeforeRestart
    void beforeScheduledMessageSurvives(Run t) throws Exception {
        t.send(t.queue(), t.text("later", "AMQ_SCHEDULED_DELAY", 6000L));
    }

    @AfterRestart
    void afterScheduledMessageSurvives(Run t) throws Exception {
        t.expectLeft(t.queue(), "later");
    }

    @BeforeRestart
    void beforePreparedXaBranchSurvives(Run t) throws Exception {
        t.send(t.queue("in"), "job");
        Branch branch = Branch.begin(t);
        take(branch.session.createConsumer(t.queue("in")), "job");
        send(branch.session, t.queue("out"), "result");
        branch.endAndPrepare();
    }

    @AfterRestart
    void afterPreparedXaBranchSurvives(Run t) throws Exception {
        t.expectLeft(t.queue("in"));
        t.expectLeft(t.queue("out"));
        Branch recovery = new Branch(t);
        equal("in doubt", true, recovery.isInDoubt());
        recovery.resource.commit(recovery.xid, false);
        t.expectLeft(t.queue("in"));
        t.expectLeft(t.queue("out"), "result");
    }
}
