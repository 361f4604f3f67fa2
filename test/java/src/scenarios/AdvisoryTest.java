package scenarios;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.function.Predicate;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.RemoveSubscriptionInfo;
import scenarios.support.*;

class AdvisoryTest {
    @Wide
    void destinationSourceListsOldAndNew(Run t) throws Exception {
        t.send(t.queue("old"), "m0");
        t.consumer(t.topic("old"));
        var source = ((ActiveMQConnection) t.connect()).getDestinationSource();
        eventually("existing queue listed", () -> source.getQueues().contains(t.queue("old")));
        eventually("existing topic listed", () -> source.getTopics().contains(t.topic("old")));
        t.send(t.queue("new"), "m0");
        eventually("new queue listed", () -> source.getQueues().contains(t.queue("new")));
    }

    @Wide
    void destroyDestination(Run t) throws Exception {
        t.send(t.queue(), "m0");
        ActiveMQConnection admin = (ActiveMQConnection) t.connect();
        var source = admin.getDestinationSource();
        eventually("queue listed", () -> source.getQueues().contains(t.queue()));
        for (var queue : source.getQueues()) {
            if (queue.equals(t.queue())) admin.destroyDestination(queue);
        }
        eventually("queue unlisted", () -> !source.getQueues().contains(t.queue()));
        t.expectLeft(t.queue());
    }

    @Wide
    void advisoryConsumerCount(Run t) throws Exception {
        MessageConsumer watcher = t.consumer(t.home().createTopic("ActiveMQ.Advisory.Consumer.Queue." + t.name));
        MessageConsumer first = t.consumer(t.queue());
        equal("after first", 1, next(watcher).getObjectProperty("consumerCount"));
        t.consumer(t.queue());
        equal("after second", 2, next(watcher).getObjectProperty("consumerCount"));
        first.close();
        equal("after close", 1, next(watcher).getObjectProperty("consumerCount"));
    }

    @Wide
    void advisoryProducerCount(Run t) throws Exception {
        MessageConsumer watcher = t.consumer(t.home().createTopic("ActiveMQ.Advisory.Producer.Queue." + t.name));
        MessageProducer producer = t.home().createProducer(t.queue());
        equal("after open", 1, next(watcher).getObjectProperty("producerCount"));
        producer.close();
        equal("after close", 0, next(watcher).getObjectProperty("producerCount"));
    }

    @Deep
    void advisoryConnectionComesAndGoes(Run t) throws Exception {
        MessageConsumer watcher = watch(t, "Connection");
        Session session = t.sessionAs(t.name, AUTO_ACKNOWLEDGE);
        ConnectionInfo info = await(watcher, ConnectionInfo.class, c -> t.name.equals(c.getClientId()));
        await(watch(t, "Connection"), ConnectionInfo.class, c -> t.name.equals(c.getClientId()));
        t.disconnect(session);
        await(watcher, RemoveInfo.class, removal -> removal.getObjectId().equals(info.getConnectionId()));
    }

    @Deep
    void advisoryReplaysPresentConsumersAndProducers(Run t) throws Exception {
        t.session(AUTO_ACKNOWLEDGE, prefetch(7)).createConsumer(t.topic(), "n > 1");
        t.session(AUTO_ACKNOWLEDGE, "jms.alwaysSyncSend=true").createProducer(t.topic());
        ConsumerInfo consumer = await(watch(t, "Consumer.Topic." + t.name), ConsumerInfo.class, any -> true);
        equal("selector", "n > 1", consumer.getSelector());
        equal("prefetch", 7, consumer.getPrefetchSize());
        ProducerInfo producer = await(watch(t, "Producer.Topic." + t.name), ProducerInfo.class, any -> true);
        equal("destination", t.topic(), producer.getDestination());
    }

    @Deep
    void advisoryWildcardNamesEachDestination(Run t) throws Exception {
        MessageConsumer watcher = watch(t, "Consumer.Queue." + t.name + ".>");
        t.consumer(t.queue("a"));
        Message advisory = next(watcher);
        equal("topic", "topic://ActiveMQ.Advisory.Consumer.Queue." + t.name + ".a",
                advisory.getJMSDestination().toString());
        equal("JMSType", "Advisory", advisory.getJMSType());
        equal("originBrokerName", "localhost", advisory.getStringProperty("originBrokerName"));
        equal("has originBrokerId", true, advisory.propertyExists("originBrokerId"));
    }

    @Deep
    void advisoryReportsCrashedConsumer(Run t) throws Exception {
        MessageConsumer watcher = watch(t, "Consumer.Queue." + t.name);
        Session session = t.session(AUTO_ACKNOWLEDGE);
        session.createConsumer(t.queue());
        ConsumerInfo info = await(watcher, ConsumerInfo.class, any -> true);
        t.cutSocket(session);
        equal("removed", info.getConsumerId(), await(watcher, RemoveInfo.class, any -> true).getObjectId());
    }

    @Deep
    void advisoryFollowsDurableSubscription(Run t) throws Exception {
        MessageConsumer watcher = watch(t, "Consumer.Topic." + t.name);
        t.subscribeAndLeave(t.topic(), null);
        equal("name", SUBSCRIPTION, await(watcher, ConsumerInfo.class, any -> true).getSubscriptionName());
        t.sessionAs(t.name, AUTO_ACKNOWLEDGE).unsubscribe(SUBSCRIPTION);
        equal("client id", t.name, await(watcher, RemoveSubscriptionInfo.class, any -> true).getClientId());
    }

    @Deep
    void advisoryTemporaryDestinations(Run t) throws Exception {
        MessageConsumer queues = watch(t, "TempQueue");
        MessageConsumer topics = watch(t, "TempTopic");
        Session owner = t.session(AUTO_ACKNOWLEDGE);
        TemporaryQueue queue = owner.createTemporaryQueue();
        TemporaryTopic topic = owner.createTemporaryTopic();
        await(queues, DestinationInfo.class, info -> info.isAddOperation() && info.getDestination().equals(queue));
        await(topics, DestinationInfo.class, info -> info.isAddOperation() && info.getDestination().equals(topic));
        queue.delete();
        await(queues, DestinationInfo.class, info -> info.isRemoveOperation() && info.getDestination().equals(queue));
        t.disconnect(owner);
        await(topics, DestinationInfo.class, info -> info.isRemoveOperation() && info.getDestination().equals(topic));
    }

    @Deep
    void advisoryDeadLetter(Run t) throws Exception {
        MessageConsumer watcher = watch(t, "MessageDLQd.Queue." + t.name);
        Message sent = t.marked("poison");
        t.send(t.queue(), sent);
        rejectOne(t.session(SESSION_TRANSACTED, NO_REDELIVERY), t.queue());
        equal("message", sent.getJMSMessageID(), await(watcher, ActiveMQMessage.class, any -> true).getJMSMessageID());
        expect(t.deadLetters(), "poison");
    }

    @Deep
    void advisoryExpiry(Run t) throws Exception {
        MessageConsumer watcher = watch(t, "Expired.Queue." + t.name);
        Message sent = t.text("stale");
        t.send(t.queue(), sent, NON_PERSISTENT, 4, 1000);
        Thread.sleep(1200);
        t.expectLeft(t.queue());
        // The misspelling is ActiveMQ's.
        equal("message", sent.getJMSMessageID(), next(watcher).getStringProperty("orignalMessageId"));
    }

    @Deep
    void advisoriesPerMessageAreOff(Run t) throws Exception {
        MessageConsumer watcher =
                watch(t, "MessageDelivered.Queue." + t.name + ",ActiveMQ.Advisory.MessageConsumed.Queue."
                + t.name + ",ActiveMQ.Advisory.NoConsumer.Topic." + t.name);
        t.roundTrip(t.text("m0"));
        t.send(t.topic(), t.text("unheard"), NON_PERSISTENT, 4, 0);
        expect(watcher);
    }

    @Deep
    void destroyRefusedWhileConsumed(Run t) throws Exception {
        ActiveMQConnection admin = (ActiveMQConnection) t.connect();
        MessageConsumer consumer = t.consumer(t.queue());
        t.send(t.queue(), "m0");
        fails(JMSException.class, () -> admin.destroyDestination((ActiveMQDestination) t.queue()));
        expect(consumer, "m0");
    }

    @BeforeRestart
    void beforeDestroyedQueueStaysGone(Run t) throws Exception {
        t.send(t.queues("destroyed", "kept"), "m0");
        ((ActiveMQConnection) t.connect()).destroyDestination((ActiveMQDestination) t.queue("destroyed"));
    }

    @AfterRestart
    void afterDestroyedQueueStaysGone(Run t) throws Exception {
        t.expectLeft(t.queue("kept"), "m0");
        t.expectLeft(t.queue("destroyed"));
    }

    static MessageConsumer watch(Run t, String advisory) throws JMSException {
        return t.consumer(t.home().createTopic("ActiveMQ.Advisory." + advisory));
    }

    /** Skips advisories, which other scenarios cause too, until one carries the wanted command. */
    static <T> T await(MessageConsumer watcher, Class<T> type, Predicate<T> wanted) throws Exception {
        while (true) {
            Object command = ((ActiveMQMessage) next(watcher)).getDataStructure();
            if (type.isInstance(command) && wanted.test(type.cast(command))) return type.cast(command);
        }
    }
}
