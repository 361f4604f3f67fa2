package scenarios;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.List;
import org.apache.activemq.DestinationDoesNotExistException;
import scenarios.support.*;

class TemporaryDestinationTest {
    @Wide
    void requestReplyOverTempQueue(Run t) throws Exception {
        startEchoService(t);
        Session client = t.session(AUTO_ACKNOWLEDGE);
        TemporaryQueue replies = client.createTemporaryQueue();
        MessageConsumer consumer = client.createConsumer(replies);
        MessageProducer producer = client.createProducer(t.queue());
        for (String text : series(0, 10)) {
            Message request = t.text(text);
            request.setJMSReplyTo(replies);
            producer.send(request);
            equal("correlation", request.getJMSMessageID(), one(consumer, "re " + text).getJMSCorrelationID());
        }
    }

    @Wide
    void requestReplyWithQueueRequestor(Run t) throws Exception {
        startEchoService(t);
        QueueRequestor requestor = new QueueRequestor((QueueSession) t.session(AUTO_ACKNOWLEDGE), t.queue());
        equal("reply", "re ping", text(requestor.request(t.text("ping"))));
    }

    @Wide
    void tempTopic(Run t) throws Exception {
        TemporaryTopic temporary = t.home().createTemporaryTopic();
        MessageConsumer first = t.home().createConsumer(temporary);
        MessageConsumer second = t.home().createConsumer(temporary);
        send(t.session(AUTO_ACKNOWLEDGE, "jms.watchTopicAdvisories=false"), temporary, "m0");
        expect(first, "m0");
        expect(second, "m0");
    }

    @Wide
    void tempQueueOnlyOwnerConsumes(Run t) throws Exception {
        TemporaryQueue temporary = t.home().createTemporaryQueue();
        fails(InvalidDestinationException.class, () -> t.consumer(temporary));
    }

    @Wide
    void tempQueueDelete(Run t) throws Exception {
        TemporaryQueue temporary = t.home().createTemporaryQueue();
        MessageConsumer consumer = t.home().createConsumer(temporary);
        fails(JMSException.class, temporary::delete);
        consumer.close();
        temporary.delete();
        // Without advisories the client cannot know, so this refusal is the broker's.
        Session uninformed = t.session(AUTO_ACKNOWLEDGE, "jms.watchTopicAdvisories=false");
        fails(JMSException.class, () -> send(uninformed, temporary, "m0"));
    }

    @Wide
    void tempQueueDiesWithItsConnection(Run t) throws Exception {
        Session other = t.session(AUTO_ACKNOWLEDGE);
        Session owner = t.session(AUTO_ACKNOWLEDGE);
        TemporaryQueue temporary = owner.createTemporaryQueue();
        eventually("send accepted", () -> !refused(() -> send(other, temporary, "m0")));
        t.cutSocket(owner);
        eventually("send refused", () -> refused(() -> send(other, temporary, "m1")));
    }

    @Deep
    void deletedTempQueueIsNamedByTheException(Run t) throws Exception {
        TemporaryQueue temporary = t.home().createTemporaryQueue();
        temporary.delete();
        Session uninformed = t.session(AUTO_ACKNOWLEDGE, "jms.watchTopicAdvisories=false");
        var refusal = fails(DestinationDoesNotExistException.class, () -> send(uninformed, temporary, "m0"));
        equal("text", "The destination " + temporary + " does not exist.", refusal.getLocalizedMessage());
        equal("temporary", true, refusal.isTemporary());
    }

    @Deep
    void tempQueueInTransaction(Run t) throws Exception {
        Session session = t.session(SESSION_TRANSACTED, FAST_REDELIVERY);
        TemporaryQueue temporary = session.createTemporaryQueue();
        commitFourOfSix(session, temporary);
        equal("browsed", List.of(series(0, 4)), browse(session.createBrowser(temporary)));
        MessageConsumer consumer = session.createConsumer(temporary);
        take(consumer, "m0");
        session.rollback();
        expect(consumer, series(0, 4));
    }

    @Deep
    void tempQueueSharedByCorrelationId(Run t) throws Exception {
        TemporaryQueue temporary = t.home().createTemporaryQueue();
        for (String id : List.of("a", "b")) {
            Message reply = t.text(id);
            reply.setJMSCorrelationID(id);
            t.send(temporary, reply);
        }
        for (String id : List.of("b", "a")) expect(
                t.home().createConsumer(temporary, "JMSCorrelationID = '" + id + "'"), id);
    }

    @Deep
    void tempQueueDeletedBeforeCommit(Run t) throws Exception {
        TemporaryQueue temporary = t.home().createTemporaryQueue();
        Session replier = t.session(SESSION_TRANSACTED, "jms.alwaysSyncSend=true", "jms.watchTopicAdvisories=false");
        send(replier, temporary, "too late");
        send(replier, t.queue(), "result");
        temporary.delete();
        replier.commit();
        t.expectLeft(t.queue(), "result");
    }

    @Deep
    void tempQueueIsKnownToLaterConnections(Run t) throws Exception {
        TemporaryQueue temporary = t.home().createTemporaryQueue();
        Session later = t.session(AUTO_ACKNOWLEDGE);
        eventually("send accepted", () -> !refused(() -> send(later, temporary, "m0")));
        expect(t.home().createConsumer(temporary), "m0");
    }

    @Deep
    void requestReplyWithTopicRequestor(Run t) throws Exception {
        Session service = t.session(AUTO_ACKNOWLEDGE, "jms.watchTopicAdvisories=false");
        service.createConsumer(t.topic()).setMessageListener(
                t.listener(request -> send(service, request.getJMSReplyTo(), "pong")));
        TopicRequestor requestor = new TopicRequestor((TopicSession) t.session(AUTO_ACKNOWLEDGE), t.topic());
        equal("reply", "pong", text(requestor.request(t.text("ping"))));
    }

    static void startEchoService(Run t) throws Exception {
        Session session = t.session(AUTO_ACKNOWLEDGE);
        MessageProducer anonymous = session.createProducer(null);
        session.createConsumer(t.queue()).setMessageListener(t.listener(request -> {
            Message reply = session.createTextMessage("re " + text(request));
            reply.setJMSCorrelationID(request.getJMSMessageID());
            anonymous.send(request.getJMSReplyTo(), reply);
        }));
    }
}
