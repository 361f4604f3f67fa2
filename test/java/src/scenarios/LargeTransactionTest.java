package scenarios;

import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.List;
import scenarios.support.*;

class LargeTransactionTest {
    /** Several times a consumer's prefetch. */
    static final String[] MANY = series(0, 6000);

    @Large
    void txLargeIsRolledBackThenCommitted(Run t) throws Exception {
        Session session = t.session(SESSION_TRANSACTED, FAST_REDELIVERY);
        send(session, t.queue(), MANY);
        session.commit();
        MessageConsumer consumer = session.createConsumer(t.queue());
        take(consumer, MANY);
        session.rollback();
        deliveryCount(2, take(consumer, series(0, 5500)));
        session.commit();
        counters(t, t.queue(), "size=500 dequeueCount=5500");
        t.disconnect(session);
        t.expectLeft(t.queue(), series(5500, 6000));
    }

    @Large
    void txLargeComesAgainAfterItsConnectionCloses(Run t) throws Exception {
        Session session = t.session(SESSION_TRANSACTED);
        send(session, t.queue(), MANY);
        session.commit();
        take(session.createConsumer(t.queue()), MANY);
        t.disconnect(session);
        Session next = t.session(CLIENT_ACKNOWLEDGE);
        List<Message> again = take(next.createConsumer(t.queue()), MANY);
        deliveryCount(2, again);
        again.get(0).acknowledge();
        counters(t, t.queue(), "size=0 dequeueCount=6000");
    }
}
