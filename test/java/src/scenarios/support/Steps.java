package scenarios.support;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static scenarios.support.Checks.*;
import static scenarios.support.Messages.*;

import jakarta.jms.*;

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
}
