package scenarios;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.activemq.command.ActiveMQMessage;
import scenarios.support.*;

class SchedulingTest {
    static final long HOUR_MS = 3_600_000;

    @Wide
    void scheduledDelay(Run t) throws Exception {
        MessageConsumer consumer = t.consumer(t.queue());
        long start = System.currentTimeMillis();
        t.send(t.queue(), t.text("later", "AMQ_SCHEDULED_DELAY", 2000L), t.text("now"));
        take(consumer, "now");
        Message later = one(consumer, "later");
        atLeast("delay", 2000, System.currentTimeMillis() - start);
        equal("has scheduledJobId", true, later.propertyExists("scheduledJobId"));
        expect(consumer);
    }

    @Wide
    void scheduledRepeat(Run t) throws Exception {
        Message message = t.text("tick", "AMQ_SCHEDULED_PERIOD", 300L);
        message.setIntProperty("AMQ_SCHEDULED_REPEAT", 2);
        t.send(t.queue(), message);
        MessageConsumer consumer = t.consumer(t.queue());
        take(consumer, repeated("tick", 3));
        equal("fourth tick", null, consumer.receive(1200));
    }

    @Deep
    void scheduledArriveInOrderOfDueTime(Run t) throws Exception {
        MessageConsumer consumer = t.consumer(t.queue());
        t.send(t.queue(), delayed(t, "late", 4000), delayed(t, "soon", 200));
        expect(consumer, "soon", "late");
    }

    @Deep
    void scheduledKeepsHeadersAndProperties(Run t) throws Exception {
        Message sent = withTypedProperties(delayed(t, "m0", 200));
        sent.setJMSCorrelationID("correlation-7");
        sent.setJMSReplyTo(t.topic());
        t.send(t.queue(), sent, PERSISTENT, 7, 0);
        Message got = one(t.consumer(t.queue()), "m0");
        checkTypedProperties(got);
        equal("JMSMessageID", sent.getJMSMessageID(), got.getJMSMessageID());
        equal("JMSCorrelationID", "correlation-7", got.getJMSCorrelationID());
        equal("JMSReplyTo", t.topic(), got.getJMSReplyTo());
        equal("JMSPriority", 7, got.getJMSPriority());
        equal("still has its delay", false, got.propertyExists("AMQ_SCHEDULED_DELAY"));
    }

    @Deep
    void scheduledDelayMayBeTextOrInt(Run t) throws Exception {
        long start = System.currentTimeMillis();
        t.send(t.queue(), t.text("text", "AMQ_SCHEDULED_DELAY", "1000"));
        take(t.consumer(t.queue()), "text");
        atLeast("delay", 1000, System.currentTimeMillis() - start);
        t.send(t.queue("int"), t.text("int", "AMQ_SCHEDULED_DELAY", 1000));
        take(t.consumer(t.queue("int")), "int");
        atLeast("both delays", 2000, System.currentTimeMillis() - start);
    }

    @Deep
    void scheduledIsNotCountedUntilDue(Run t) throws Exception {
        t.send(t.queue(), delayed(t, "later", HOUR_MS));
        counters(t, t.queue(), "size=0 enqueueCount=0");
        equal("browsed", List.of(), t.browse(t.queue()));
        removeJob(t, expectJobs(t, "later").get("later"));
    }

    @Deep
    void scheduledTimeToLiveStartsWhenDue(Run t) throws Exception {
        long start = System.currentTimeMillis();
        t.send(t.queue(), delayed(t, "m0", 2000), PERSISTENT, 4, 60_000);
        atLeast("JMSExpiration", start + 62_000, one(t.consumer(t.queue()), "m0").getJMSExpiration());
    }

    @Deep
    void scheduledRepeatsHaveTheirOwnIds(Run t) throws Exception {
        Message message = delayed(t, "tick", 300);
        message.setLongProperty("AMQ_SCHEDULED_PERIOD", 300);
        message.setIntProperty("AMQ_SCHEDULED_REPEAT", 3);
        t.send(t.queue(), message);
        Set<String> ids = new HashSet<>();
        for (Message tick : t.expectLeft(t.queue(), repeated("tick", 4))) ids.add(tick.getJMSMessageID());
        equal("different ids", 4, ids.size());
        expectJobs(t);
    }

    @Deep
    void scheduledRepeatsUntilRemoved(Run t) throws Exception {
        Message message = delayed(t, "tick", 100);
        message.setLongProperty("AMQ_SCHEDULED_PERIOD", 1000);
        message.setIntProperty("AMQ_SCHEDULED_REPEAT", 1000);
        t.send(t.queue(), message);
        MessageConsumer consumer = t.consumer(t.queue());
        Message tick = take(consumer, repeated("tick", 3)).get(0);
        eventually("job removed", () -> {
            removeJob(t, tick);
            return consumer.receive(2500) == null;
        });
        expectJobs(t);
    }

    @Deep
    void scheduledInTransactionWaitsForCommit(Run t) throws Exception {
        MessageConsumer consumer = t.consumer(t.queue());
        Session session = t.session(SESSION_TRANSACTED, "jms.alwaysSyncSend=true");
        MessageProducer producer = session.createProducer(t.queue());
        producer.send(delayed(t, "rolled back", 100));
        session.rollback();
        producer.send(delayed(t, "committed", 100));
        expectJobs(t);
        equal("before the commit", null, consumer.receive(1200));
        session.commit();
        expect(consumer, "committed");
    }

    @Deep
    void scheduledInXaWaitsForCommit(Run t) throws Exception {
        MessageConsumer consumer = t.consumer(t.queue());
        Branch branch = Branch.begin(t);
        branch.session.createProducer(t.queue()).send(delayed(t, "later", 100));
        send(branch.session, t.queue("other"), "now");
        branch.endAndPrepare();
        equal("before the commit", null, consumer.receive(1200));
        branch.resource.commit(branch.xid, false);
        expect(consumer, "later");
    }

    @Deep
    void scheduledReachesWhoeverSubscribesByThen(Run t) throws Exception {
        t.send(t.topic(), delayed(t, "m0", 5000));
        t.subscribeAndLeave(t.topic(), null);
        take(t.consumer(t.topic()), "m0");
        t.expectBacklog(t.topic(), null, "m0");
    }

    @Deep
    void scheduledToCompositeVirtualAndTemporary(Run t) throws Exception {
        Queue billing = t.virtualQueue("billing");
        TemporaryQueue temporary = t.home().createTemporaryQueue();
        for (Destination to : List.of(t.queues("a", "b"), t.virtualTopic(), temporary)) t.send(to,
                delayed(t, "m0", 200));
        for (Queue queue : List.of(t.queue("a"), t.queue("b"), billing)) t.expectLeft(queue, "m0");
        expect(t.home().createConsumer(temporary), "m0");
    }

    @Deep
    void scheduledStaysNonPersistent(Run t) throws Exception {
        t.send(t.queue(), delayed(t, "m0", 200), NON_PERSISTENT, 4, 0);
        equal("mode", NON_PERSISTENT, one(t.consumer(t.queue()), "m0").getJMSDeliveryMode());
    }

    @Deep
    void scheduledOnceIsNotScheduledAgain(Run t) throws Exception {
        t.send(t.queue(), delayed(t, "m0", 100));
        Message got = one(t.consumer(t.queue()), "m0");
        String jobId = got.getStringProperty("scheduledJobId");
        got.clearProperties();
        got.setStringProperty("scheduledJobId", jobId);
        got.setLongProperty("AMQ_SCHEDULED_DELAY", HOUR_MS);
        t.send(t.queue("retry"), got);
        t.expectLeft(t.queue("retry"), "m0");
    }

    @Deep
    void scheduledBadValuesRefused(Run t) throws Exception {
        for (String property : List.of("AMQ_SCHEDULED_CRON", "AMQ_SCHEDULED_DELAY")) {
            ActiveMQMessage message = (ActiveMQMessage) t.text("m0");
            // Unlike the JMS setters, this one leaves checking the value to the broker.
            message.setProperty(property, "soon");
            fails(JMSException.class, () -> t.send(t.queue(), message));
        }
        t.expectLeft(t.queue());
    }

    @Deep
    void schedulerBrowsesAndRemovesById(Run t) throws Exception {
        t.send(t.queue(), delayed(t, "a", HOUR_MS), delayed(t, "b", HOUR_MS));
        Map<String, Message> jobs = expectJobs(t, "a", "b");
        equal("delay", HOUR_MS, jobs.get("a").getObjectProperty("AMQ_SCHEDULED_DELAY"));
        removeJob(t, jobs.get("a"));
        removeJob(t, expectJobs(t, "b").get("b"));
        expectJobs(t);
        t.expectLeft(t.queue());
    }

    @Deep
    void schedulerBrowsesAndRemovesByTime(Run t) throws Exception {
        // Further out than any other scenario's jobs, since the range covers the whole broker.
        long now = System.currentTimeMillis();
        t.send(t.queue(), delayed(t, "inside", 1000 * HOUR_MS), delayed(t, "outside", 1002 * HOUR_MS));
        Message browse = schedulerAction(t, "BROWSE");
        Message removal = schedulerAction(t, "REMOVEALL");
        for (Message action : List.of(browse, removal)) {
            action.setStringProperty("ACTION_START_TIME", String.valueOf(now + 999 * HOUR_MS));
            action.setStringProperty("ACTION_END_TIME", String.valueOf(now + 1001 * HOUR_MS));
        }
        expectJobs(t, browse, "inside");
        t.send(scheduler(t), removal);
        removeJob(t, expectJobs(t, "outside").get("outside"));
    }

    @Slow
    void scheduledCronFiresOnTheMinute(Run t) throws Exception {
        Message message = t.marked("tick");
        message.setStringProperty("AMQ_SCHEDULED_CRON", "* * * * *");
        long nextMinute = (System.currentTimeMillis() / 60_000 + 1) * 60_000;
        t.send(t.queue(), message);
        Message tick = t.consumer(t.queue()).receive(60_000 + WAIT_MS);
        equal("text", "tick", text(tick));
        atLeast("time of arrival", nextMinute, System.currentTimeMillis());
        equal("still has its cron entry", false, tick.propertyExists("AMQ_SCHEDULED_CRON"));
        expect(t.consumer(t.queue()));
        removeJob(t, expectJobs(t, "tick").get("tick"));
    }

    @BeforeRestart
    void beforeSchedulerKeepsItsJobs(Run t) throws Exception {
        Message yearly = t.marked("cron");
        yearly.setStringProperty("AMQ_SCHEDULED_CRON", "30 4 1 7 *");
        t.send(t.queue(), yearly, delayed(t, "kept", HOUR_MS), delayed(t, "removed", HOUR_MS), delayed(t, "done", 100));
        t.expectLeft(t.queue(), "done");
        removeJob(t, expectJobs(t, "cron", "kept", "removed").get("removed"));
        Session session = t.session(SESSION_TRANSACTED, "jms.alwaysSyncSend=true");
        MessageProducer producer = session.createProducer(t.queue());
        producer.send(delayed(t, "committed", HOUR_MS));
        session.commit();
        producer.send(delayed(t, "uncommitted", HOUR_MS));
        t.abandon(session);
    }

    @AfterRestart
    void afterSchedulerKeepsItsJobs(Run t) throws Exception {
        for (Message job : expectJobs(t, "cron", "kept", "committed").values()) removeJob(t, job);
        expectJobs(t);
        t.expectLeft(t.queue());
    }

    @BeforeRestart
    void beforeRepeatingJobCarriesOn(Run t) throws Exception {
        Message message = delayed(t, "tick", 100);
        message.setLongProperty("AMQ_SCHEDULED_PERIOD", 1000);
        message.setIntProperty("AMQ_SCHEDULED_REPEAT", 1000);
        t.send(t.topic(), message);
        take(t.consumer(t.topic()), "tick");
    }

    @AfterRestart
    void afterRepeatingJobCarriesOn(Run t) throws Exception {
        removeJob(t, take(t.consumer(t.topic()), "tick", "tick").get(0));
    }
}
