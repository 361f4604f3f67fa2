package scenarios;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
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
}
