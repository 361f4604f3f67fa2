package scenarios.support;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static scenarios.support.Checks.*;
import static scenarios.support.Messages.*;

import jakarta.jms.*;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.activemq.command.ActiveMQDestination;

/** Steps that scenarios on several topics share. */
public final class Steps {
    public static final String SUBSCRIPTION = "subscription";

    public static void commitFourOfSix(Session session, Destination destination) throws Exception {
        send(session, destination, series(0, 4));
        session.commit();
        send(session, destination, series(4, 6));
        session.rollback();
    }

    public static void rejectOne(Session transacted, Destination destination) throws Exception {
        next(transacted.createConsumer(destination));
        transacted.rollback();
    }

    /** Sends and receives a few assorted messages over the connection. */
    public static void checkUsable(Run t, Connection connection) throws Exception {
        connection.start();
        Session session = connection.createSession(false, AUTO_ACKNOWLEDGE);
        MessageConsumer consumer = session.createConsumer(t.queue());
        MessageProducer producer = session.createProducer(t.queue());
        for (String text : series(0, 3)) {
            Message sent = withTypedProperties(t.text(text));
            sent.setJMSCorrelationID(AWKWARD_TEXT);
            sent.setJMSReplyTo(t.topic());
            producer.send(sent);
            Message got = one(consumer, text);
            checkTypedProperties(got);
            equal("JMSCorrelationID", AWKWARD_TEXT, got.getJMSCorrelationID());
            equal("JMSReplyTo", t.topic(), got.getJMSReplyTo());
        }
        consumer.close();
    }

    /** Sends the query with a reply address, and returns the consumer that the answers reach. */
    public static MessageConsumer ask(Run t, Destination destination, Message query) throws JMSException {
        TemporaryQueue replies = t.home().createTemporaryQueue();
        MessageConsumer answers = t.home().createConsumer(replies);
        query.setJMSReplyTo(replies);
        t.send(destination, query, NON_PERSISTENT, 4, 0);
        return answers;
    }

    /** Waits until the destination's statistics read as given, such as "size=1 enqueueCount=1". */
    public static void counters(Run t, Destination destination, String expected) throws Exception {
        ActiveMQDestination subject = (ActiveMQDestination) destination;
        Destination query = subject.createDestination("ActiveMQ.Statistics.Destination." + subject.getPhysicalName());
        List<String> actual = new ArrayList<>();
        within(WAIT_MS, () -> {
            MessageConsumer answers = ask(t, query, t.home().createMessage());
            MapMessage answer = (MapMessage) next(answers);
            answers.close();
            actual.clear();
            for (String name : expected.split("=\\d+ ?")) actual.add(name + "=" + answer.getObject(name));
            return String.join(" ", actual).equals(expected);
        });
        equal("counters of " + destination, expected, String.join(" ", actual));
    }

    /** A request to the scheduler, such as BROWSE. */
    public static Message schedulerAction(Run t, String action) throws JMSException {
        return t.text(action, "AMQ_SCHEDULER_ACTION", action);
    }

    public static Topic scheduler(Run t) throws JMSException {
        return t.home().createTopic("ActiveMQ.Scheduler.Management");
    }

    /** A {@link Run#marked} message that is due after the delay. */
    public static Message delayed(Run t, String text, long delayMs) throws JMSException {
        Message message = t.marked(text);
        message.setLongProperty("AMQ_SCHEDULED_DELAY", delayMs);
        return message;
    }

    /** The scheduler must list exactly these among the scenario's marked messages. Returns them by text. */
    public static Map<String, Message> expectJobs(Run t, Message browse, String... texts) throws Exception {
        TemporaryQueue replies = t.home().createTemporaryQueue();
        MessageConsumer answers = t.home().createConsumer(replies, "scenario = '" + t.name + "'");
        browse.setJMSReplyTo(replies);
        t.send(scheduler(t), browse);
        Map<String, Message> jobs = new HashMap<>();
        for (int i = 0; i < texts.length; i++) {
            Message job = next(answers);
            jobs.put(text(job), job);
        }
        expect(answers);
        equal("jobs", Set.of(texts), jobs.keySet());
        return jobs;
    }

    public static Map<String, Message> expectJobs(Run t, String... texts) throws Exception {
        return expectJobs(t, schedulerAction(t, "BROWSE"), texts);
    }

    public static void removeJob(Run t, Message job) throws JMSException {
        Message removal = schedulerAction(t, "REMOVE");
        removal.setStringProperty("scheduledJobId", job.getStringProperty("scheduledJobId"));
        t.send(scheduler(t), removal);
    }
}
