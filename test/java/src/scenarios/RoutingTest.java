package scenarios;

import static scenarios.support.Checks.*;
import static scenarios.support.Messages.*;

import jakarta.jms.*;
import java.util.List;
import scenarios.support.*;

class RoutingTest {
    @Wide
    void wildcardTopics(Run t) throws Exception {
        MessageConsumer oneLevel = t.consumer(t.topic("eu.*"));
        MessageConsumer anyDepth = t.consumer(t.topic("eu.>"));
        MessageConsumer inMiddle = t.consumer(t.topic("*.fr"));
        for (String path : List.of("eu", "eu.fr", "eu.fr.paris", "ca.fr")) t.send(t.topic(path), path);
        expect(oneLevel, "eu.fr");
        // ">" also matches no further segment at all.
        expect(anyDepth, "eu", "eu.fr", "eu.fr.paris");
        expect(inMiddle, "eu.fr", "ca.fr");
    }

    @Wide
    void wildcardQueues(Run t) throws Exception {
        t.send(t.queue("jobs.old"), "old");
        MessageConsumer consumer = t.consumer(t.queue("jobs.*"));
        equal("origin", t.queue("jobs.old"), one(consumer, "old").getJMSDestination());
        t.send(t.queue("jobs.new"), "new");
        t.send(t.queue("other.new"), "other");
        expect(consumer, "new");
        t.expectLeft(t.queue("jobs.old"));
    }

    @Wide
    void compositeSend(Run t) throws Exception {
        MessageConsumer subscriber = t.consumer(t.topic("c"));
        t.send(t.home().createQueue(t.name + ".a," + t.name + ".b,topic://" + t.name + ".c"), "m0");
        equal("JMSDestination", t.queue("a"), t.expectLeft(t.queue("a"), "m0").get(0).getJMSDestination());
        t.expectLeft(t.queue("b"), "m0");
        expect(subscriber, "m0");
    }

    @Wide
    void virtualTopic(Run t) throws Exception {
        Topic topic = t.home().createTopic("VirtualTopic." + t.name);
        Queue billing = t.home().createQueue("Consumer.billing." + topic.getTopicName());
        Queue audit = t.home().createQueue("Consumer.audit." + topic.getTopicName());
        t.send(topic, "before any queue exists");
        Inbox workers = Inbox.on(t.consumer(billing), t.consumer(billing));
        t.expectLeft(audit);
        MessageConsumer subscriber = t.consumer(topic);
        t.send(topic, series(0, 4));
        expectInAnyOrder(workers, series(0, 4));
        expect(subscriber, series(0, 4));
        equal("JMSDestination", audit, t.expectLeft(audit, series(0, 4)).get(0).getJMSDestination());
    }

    @Wide
    void queueAndTopicOfSameNameDiffer(Run t) throws Exception {
        MessageConsumer subscriber = t.consumer(t.topic());
        t.send(t.queue(), "queued");
        t.send(t.topic(), "published");
        expect(subscriber, "published");
        t.expectLeft(t.queue(), "queued");
    }
}
