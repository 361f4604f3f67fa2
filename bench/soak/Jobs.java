package soak;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;
import static java.util.Map.entry;

import crash.Stomp;
import jakarta.jms.*;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.artemis.core.transaction.impl.XidImpl;
import soak.Soak.Round;

/** What the soak repeats. Each job receives all that it sends, and every selector, group and id that it uses is new. */
class Jobs {
    static final String PADDING = " ".repeat(1000);
    static final int GIVE_UP_MS = 90_000;
    static List<XAConnectionFactory> xaFactories;

    static final Map<String, Soak.Job> ALL = Map.ofEntries(
            entry("selectors", Jobs::selectors),
            entry("replies", Jobs::replies),
            entry("rollbacks", Jobs::rollbacks),
            entry("xa", Jobs::xa),
            entry("dead-letters", Jobs::deadLetters),
            entry("expiry", Jobs::expiry),
            entry("delays", Jobs::delays),
            entry("groups", Jobs::groups),
            entry("subscriptions", Jobs::subscriptions),
            entry("stomp", Jobs::stomp),
            entry("crashes", Jobs::crashes));

    /** Takes messages in the reverse of their order, by property and by correlation id, after a browser has listed them. */
    static void selectors(Round round) throws JMSException {
        Session sending = round.sending();
        Session receiving = round.receiving();
        for (int i = 0; i < 4; i++) send(sending, "selectors", message(sending, round.name() + "." + i));
        Queue queue = receiving.createQueue("selectors");
        int listed = Collections.list((Enumeration<?>) receiving.createBrowser(queue).getEnumeration()).size();
        if (listed < 4) throw new AssertionError("A browser listed " + listed + " of 4 messages");
        for (int i = 3; i >= 0; i--) {
            String name = round.name() + "." + i;
            String selector = (i % 2 == 0 ? "JMSCorrelationID = '" : "name LIKE '%") + name + "'";
            expect(receiving.createConsumer(queue, selector), name);
        }
    }

    /** A request, answered on a temporary queue under the request's message id. */
    static void replies(Round round) throws JMSException {
        Session asking = round.sending();
        Session answering = round.receiving();
        TemporaryQueue replies = asking.createTemporaryQueue();
        Message request = message(asking, round.name());
        request.setJMSReplyTo(replies);
        send(asking, "requests", request);
        Message asked = expect(answering.createConsumer(answering.createQueue("requests")), round.name());
        Message reply = message(answering, round.name());
        reply.setJMSCorrelationID(asked.getJMSMessageID());
        answering.createProducer(asked.getJMSReplyTo()).send(reply);
        try (MessageConsumer consumer = asking.createConsumer(replies, "JMSCorrelationID = '" + request.getJMSMessageID() + "'")) {
            expect(consumer, round.name());
        }
        replies.delete();
    }

    static void rollbacks(Round round) throws JMSException {
        Session sending = round.session(round.sender(), Session.SESSION_TRANSACTED);
        Session receiving = round.session(round.receiver(), Session.SESSION_TRANSACTED);
        send(sending, "rollbacks", message(sending, "rolled back"));
        sending.rollback();
        for (int i = 0; i < 5; i++) send(sending, "rollbacks", message(sending, round.name() + "." + i));
        sending.commit();
        MessageConsumer consumer = receiving.createConsumer(receiving.createQueue("rollbacks"));
        expect(consumer, round.name() + ".0");
        receiving.rollback();
        for (int i = 0; i < 5; i++) expect(consumer, round.name() + "." + i);
        receiving.commit();
    }

    static void xa(Round round) throws Exception {
        XAConnectionFactory factory = xaFactories.get(isClassic(round.sender()) ? 0 : 1);
        XASession session = round.closeLater(factory.createXAConnection()).createXASession();
        XAResource resource = session.getXAResource();
        Xid xid = new XidImpl(new byte[] {1}, 1, round.name().getBytes());
        resource.start(xid, XAResource.TMNOFLAGS);
        send(session, "xa", message(session, round.name()));
        resource.end(xid, XAResource.TMSUCCESS);
        resource.prepare(xid);
        resource.commit(xid, false);
        take(round, "xa");
    }

    static void deadLetters(Round round) throws JMSException {
        Session sending = round.sending();
        Session failing = round.session(round.receiver(), Session.SESSION_TRANSACTED);
        send(sending, "poison", message(sending, round.name()));
        MessageConsumer consumer = failing.createConsumer(failing.createQueue("poison"));
        boolean classic = isClassic(round.receiver());
        for (int delivery = 0; delivery < (classic ? 7 : 10); delivery++) {
            expect(consumer, round.name());
            failing.rollback();
        }
        take(round, classic ? "ActiveMQ.DLQ" : "DLQ");
    }

    static void expiry(Round round) throws Exception {
        Session sending = round.sending();
        sending.createProducer(sending.createQueue("expiry")).send(message(sending, round.name()), PERSISTENT, 4, 20);
        Thread.sleep(30);
        // A consumer makes the broker look at the message now.
        Session receiving = round.receiving();
        receiving.createConsumer(receiving.createQueue("expiry"));
        take(round, isClassic(round.sender()) ? "ActiveMQ.DLQ" : "ExpiryQueue");
    }

    static void delays(Round round) throws JMSException {
        Session sending = round.sending();
        MessageProducer producer = sending.createProducer(sending.createQueue("delays"));
        Message message = message(sending, round.name());
        if (isClassic(round.sender())) message.setLongProperty("AMQ_SCHEDULED_DELAY", 20);
        else producer.setDeliveryDelay(20);
        message.setStringProperty("_AMQ_DUPL_ID", round.name());
        producer.send(message);
        take(round, "delays");
    }

    static void groups(Round round) throws JMSException {
        Session sending = round.sending();
        Session receiving = round.receiving();
        MessageConsumer consumer = receiving.createConsumer(receiving.createQueue("groups"));
        for (int i = 0; i < 10; i++) {
            Message message = message(sending, round.name() + "." + i);
            message.setStringProperty("JMSXGroupID", round.name() + "." + i / 2);
            send(sending, "groups", message);
            expect(consumer, round.name() + "." + i);
        }
    }

    /** Fan-out to three subscribers, and to a durable one that is made, left offline, emptied and removed. */
    static void subscriptions(Round round) throws JMSException {
        Session sending = round.sending();
        Session receiving = round.receiving();
        Topic topic = receiving.createTopic("news");
        receiving.createDurableSubscriber(topic, round.name()).close();
        List<MessageConsumer> subscribers = new ArrayList<>();
        for (int i = 0; i < 3; i++) subscribers.add(receiving.createConsumer(topic, "name LIKE '" + round.name() + "%'"));
        MessageProducer producer = sending.createProducer(sending.createTopic("news"));
        for (int i = 0; i < 10; i++) {
            producer.send(message(sending, round.name() + "." + i), i < 5 ? PERSISTENT : NON_PERSISTENT, 9 - i, 0);
        }
        subscribers.add(receiving.createDurableSubscriber(topic, round.name()));
        for (MessageConsumer subscriber : subscribers) {
            for (int i = 0; i < 10; i++) expect(subscriber, round.name() + "." + i);
            subscriber.close();
        }
        receiving.unsubscribe(round.name());
    }

    /** From Java to STOMP and back, with an aborted and a committed transaction. */
    static void stomp(Round round) throws Exception {
        Stomp stomp = round.stomp();
        String name = round.name();
        String transaction = "transaction:" + name;
        stomp.request("SUBSCRIBE", "", "id:" + name, "destination:/queue/stomp.in", "ack:client", "selector:name = '" + name + "'");
        Session sending = round.sending();
        send(sending, "stomp.in", message(sending, name));
        Stomp.Frame frame = expect(stomp, name);
        for (String end : List.of("ABORT", "COMMIT")) {
            stomp.write("BEGIN", "", transaction);
            stomp.write("SEND", name, "destination:/queue/stomp.out", "correlation-id:" + name, "persistent:true", transaction);
            if (end.equals("COMMIT")) stomp.write("ACK", "", Stomp.naming(frame, transaction));
            stomp.request(end, "", transaction);
        }
        stomp.request("UNSUBSCRIBE", "", "id:" + name);
        take(round, "stomp.out");
    }

    /** A client vanishes with an unacknowledged message, an open transaction and a temporary queue. */
    static void crashes(Round round) throws Exception {
        Session sending = round.sending();
        send(sending, "crashes", message(sending, round.name()));
        try (Stomp stomp = new Stomp(Soak.stompUrl)) {
            stomp.write("SUBSCRIBE", "", "id:1", "destination:/temp-queue/replies");
            stomp.write("SUBSCRIBE", "", "id:2", "destination:/queue/crashes", "ack:client", "selector:name = '" + round.name() + "'");
            stomp.write("BEGIN", "", "transaction:1");
            stomp.request("SEND", "never committed", "destination:/queue/crashes", "transaction:1");
            expect(stomp, round.name());
        }
        take(round, "crashes");
    }

    static boolean isClassic(Connection connection) {
        return connection instanceof ActiveMQConnection;
    }

    static Message message(Session session, String name) throws JMSException {
        Message message = session.createTextMessage(name + PADDING);
        message.setStringProperty("name", name);
        message.setJMSCorrelationID(name);
        return message;
    }

    static void send(Session session, String queue, Message message) throws JMSException {
        try (MessageProducer producer = session.createProducer(session.createQueue(queue))) {
            producer.send(message);
        }
    }

    /** Receives the round's message from a queue that other jobs may use too. */
    static void take(Round round, String queue) throws JMSException {
        Session session = round.receiving();
        expect(session.createConsumer(session.createQueue(queue), "JMSCorrelationID = '" + round.name() + "'"), round.name());
    }

    static Message expect(MessageConsumer consumer, String name) throws JMSException {
        TextMessage message = (TextMessage) consumer.receive(GIVE_UP_MS);
        check(message == null ? "nothing" : message.getText(), name);
        return message;
    }

    static Stomp.Frame expect(Stomp stomp, String name) throws Exception {
        Stomp.Frame frame = stomp.receive(GIVE_UP_MS);
        check(frame == null ? "nothing" : frame.body(), name);
        return frame;
    }

    static void check(String body, String name) {
        if (!body.trim().equals(name)) throw new AssertionError("Expected " + name + ", got " + body.trim());
        Soak.received.incrementAndGet();
    }
}
