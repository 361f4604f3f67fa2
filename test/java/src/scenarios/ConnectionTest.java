package scenarios;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.Hashtable;
import java.util.Map;
import javax.naming.Context;
import javax.naming.InitialContext;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;
import scenarios.support.*;

class ConnectionTest {
    @Core
    void loginAdminOnConnection(Run t) throws Exception {
        checkUsable(t, t.adopt(factory(url()).createConnection("admin", "admin")));
    }

    @Core
    void loginAdminOnFactory(Run t) throws Exception {
        checkUsable(t, t.adopt(new ActiveMQConnectionFactory("admin", "admin", url()).createConnection()));
    }

    @Core
    void jndiLookup(Run t) throws Exception {
        Context naming = new InitialContext(new Hashtable<>(Map.of(
                Context.INITIAL_CONTEXT_FACTORY, "org.apache.activemq.jndi.ActiveMQInitialContextFactory",
                Context.PROVIDER_URL, url())));
        equal("queue", t.queue(), naming.lookup("dynamicQueues/" + t.queue().getQueueName()));
        checkUsable(t, t.adopt(((ConnectionFactory) naming.lookup("ConnectionFactory")).createConnection()));
    }

    @Core
    void queueAndTopicSpecificInterfaces(Run t) throws Exception {
        QueueConnection queues = t.adopt(factory(url()).createQueueConnection());
        queues.start();
        QueueSession queueSession = queues.createQueueSession(false, AUTO_ACKNOWLEDGE);
        queueSession.createSender(t.queue()).send(t.text("queued"));
        expect(queueSession.createReceiver(t.queue()), "queued");

        TopicConnection topics = t.adopt(factory(url()).createTopicConnection());
        topics.start();
        TopicSession topicSession = topics.createTopicSession(false, AUTO_ACKNOWLEDGE);
        TopicSubscriber subscriber = topicSession.createSubscriber(t.topic());
        topicSession.createPublisher(t.topic()).publish(t.text("published"));
        expect(subscriber, "published");
    }

    @Core
    void deliveryWaitsForConnectionStart(Run t) throws Exception {
        Connection connection = t.adopt(factory(url()).createConnection());
        MessageConsumer consumer = connection.createSession(false, AUTO_ACKNOWLEDGE).createConsumer(t.queue());
        t.send(t.queue(), "m0");
        expect(consumer);
        connection.start();
        take(consumer, "m0");
        connection.stop();
        t.send(t.queue(), "m1");
        expect(consumer);
        connection.start();
        expect(consumer, "m1");
    }

    @Wide
    void clientIdMustBeUnique(Run t) throws Exception {
        Session holder = t.sessionAs(t.name, AUTO_ACKNOWLEDGE);
        Connection rival = t.mayFail(factory(url()).createConnection());
        fails(InvalidClientIDException.class, () -> rival.setClientID(t.name));
        checkUsable(t, t.connectionOf(holder));
        t.disconnect(holder);
        t.sessionAs(t.name, AUTO_ACKNOWLEDGE);
    }

    @Deep
    void clientIdIsFreedByACrash(Run t) throws Exception {
        t.cutSocket(t.sessionAs(t.name, AUTO_ACKNOWLEDGE));
        eventually("client id free", () ->
                !refused(() -> t.mayFail(factory(url()).createConnection()).setClientID(t.name)));
    }

    @Deep
    void connectionIsReusedAfterCleanUp(Run t) throws Exception {
        // As a resource adapter's pool does.
        ActiveMQConnection connection = (ActiveMQConnection) t.connectionOf(t.sessionAs(t.name, AUTO_ACKNOWLEDGE));
        checkUsable(t, connection);
        connection.doCleanup(true);
        connection.setClientID(t.name + "-second");
        checkUsable(t, connection);
        t.sessionAs(t.name, AUTO_ACKNOWLEDGE);
    }

    @Deep
    void connectionConsumerFeedsAServerSession(Run t) throws Exception {
        // As an application server delivers to message-driven beans.
        Connection connection = t.connect();
        Session session = connection.createSession(false, AUTO_ACKNOWLEDGE);
        Inbox inbox = new Inbox();
        session.setMessageListener(inbox);
        ServerSession serverSession = new ServerSession() {
            @Override
            public Session getSession() {
                return session;
            }

            @Override
            public void start() {
                session.run();
            }
        };
        connection.createConnectionConsumer(t.queue(), null, () -> serverSession, 3);
        t.sendBatch(t.queue(), series(0, 10));
        expect(inbox, series(0, 10));
        counters(t, t.queue(), "size=0 dequeueCount=10");
    }
}
