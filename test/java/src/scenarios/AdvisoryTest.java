package scenarios;

import static scenarios.support.Checks.*;

import jakarta.jms.*;
import org.apache.activemq.ActiveMQConnection;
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
}
