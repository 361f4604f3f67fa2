package scenarios;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.activemq.command.ActiveMQMessage;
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

    @Deep
    void wildcardDurable(Run t) throws Exception {
        t.subscribeAndLeave(t.topic("eu.>"), null);
        for (String path : List.of("eu.fr", "ca.fr", "eu.de.bonn")) t.send(t.topic(path), path);
        Session session = t.sessionAs(t.name, AUTO_ACKNOWLEDGE);
        expectInAnyOrder(session.createDurableSubscriber(t.topic("eu.>"), SUBSCRIPTION)::receive, "eu.fr",
                "eu.de.bonn");
        t.disconnect(session);
        t.expectBacklog(t.topic("eu.>"), null);
    }

    @Deep
    void wildcardConsumerInTransaction(Run t) throws Exception {
        t.send(t.queue("jobs.a"), "a");
        Session session = t.session(SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(t.queue("jobs.*"));
        take(consumer, "a");
        t.send(t.queue("jobs.b"), "b");
        take(consumer, "b");
        session.commit();
        t.send(t.queue("jobs.b"), "uncommitted");
        take(consumer, "uncommitted");
        t.disconnect(session);
        t.expectLeft(t.queue("jobs.a"));
        deliveryCount(2, t.expectLeft(t.queue("jobs.b"), "uncommitted"));
    }

    @Deep
    void wildcardConsumerAcknowledgesAcrossQueues(Run t) throws Exception {
        Session session = t.session(CLIENT_ACKNOWLEDGE);
        MessageConsumer consumer = session.createConsumer(t.queue("jobs.*"));
        Message last = null;
        for (String name : List.of("a", "b", "a")) {
            t.send(t.queue("jobs." + name), name);
            last = one(consumer, name);
        }
        last.acknowledge();
        t.disconnect(session);
        t.expectLeft(t.queue("jobs.*"));
    }

    @Deep
    void wildcardConsumerWithSelector(Run t) throws Exception {
        t.send(t.queue("jobs.a"), t.text("a1", "n", 1), t.text("a2", "n", 2));
        t.send(t.queue("jobs.b"), t.text("b2", "n", 2));
        expectInAnyOrder(t.session(AUTO_ACKNOWLEDGE).createConsumer(t.queue("jobs.>"), "n = 2")::receive, "a2", "b2");
        t.expectLeft(t.queue("jobs.a"), "a1");
    }

    @Deep
    void wildcardConsumerCompetesWithPlainOne(Run t) throws Exception {
        Inbox inbox = Inbox.on(t.consumer(t.queue("jobs.*")), t.consumer(t.queue("jobs.a")));
        t.send(t.queue("jobs.a"), series(0, 10));
        expectInAnyOrder(inbox, series(0, 10));
        counters(t, t.queue("jobs.a"), "size=0 dequeueCount=10 consumerCount=2");
    }

    @Deep
    void wildcardPullConsumer(Run t) throws Exception {
        t.send(t.queue("jobs.a"), "a");
        t.send(t.queue("jobs.b"), "b");
        expectInAnyOrder(t.consumer(t.queue("jobs.*"), prefetch(0))::receive, "a", "b");
    }

    @Deep
    void wildcardAndCompositeBrowsers(Run t) throws Exception {
        for (String name : List.of("jobs.a", "jobs.b", "other")) t.send(t.queue(name), name);
        equal("wildcard", Set.of("jobs.a", "jobs.b"), new HashSet<>(t.browse(t.queue("jobs.*"))));
        equal("composite", Set.of("jobs.a", "other"), new HashSet<>(t.browse(t.queues("jobs.a", "other"))));
        t.expectLeft(t.queue("jobs.a"), "jobs.a");
    }

    @Deep
    void wildcardPoisonNamesItsRealQueue(Run t) throws Exception {
        t.send(t.queue("jobs.a"), t.marked("poison"));
        rejectOne(t.session(SESSION_TRANSACTED, NO_REDELIVERY), t.queue("jobs.*"));
        equal("origin", t.queue("jobs.a"), ((ActiveMQMessage) one(t.deadLetters(), "poison")).getOriginalDestination());
        counters(t, t.queue("jobs.a"), "size=0");
    }

    @Deep
    void compositeQueueConsumer(Run t) throws Exception {
        t.send(t.queue("a"), "a");
        MessageConsumer consumer = t.consumer(t.queues("a", "b"));
        equal("origin", t.queue("a"), one(consumer, "a").getJMSDestination());
        t.send(t.queue("c"), "c");
        t.send(t.queue("b"), "b");
        expect(consumer, "b");
        counters(t, t.queue("b"), "size=0 dequeueCount=1");
    }

    @Deep
    void compositeTopicSubscriber(Run t) throws Exception {
        MessageConsumer subscriber = t.consumer(t.topics("a", "b.*"));
        for (String name : List.of("a", "b.x", "c")) t.send(t.topic(name), name);
        expect(subscriber, "a", "b.x");
    }

    @Deep
    void compositeDurable(Run t) throws Exception {
        t.subscribeAndLeave(t.topics("a", "b"), null);
        for (String name : List.of("a", "b", "c")) t.send(t.topic(name), name);
        Session session = t.sessionAs(t.name, AUTO_ACKNOWLEDGE);
        expectInAnyOrder(session.createDurableSubscriber(t.topics("a", "b"), SUBSCRIPTION)::receive, "a", "b");
    }

    @Deep
    void compositeSendInTransaction(Run t) throws Exception {
        t.subscribeAndLeave(t.topic(), null);
        commitFourOfSix(t.session(SESSION_TRANSACTED), t.queue("a," + t.name + ".b,topic://" + t.name));
        t.expectLeft(t.queue("a"), series(0, 4));
        t.expectLeft(t.queue("b"), series(0, 4));
        t.expectBacklog(t.topic(), null, series(0, 4));
    }

    @Deep
    void compositeTopicReachesAQueue(Run t) throws Exception {
        MessageConsumer subscriber = t.consumer(t.topic("a"));
        t.send(t.topic("a,queue://" + t.name), "m0");
        expect(subscriber, "m0");
        t.expectLeft(t.queue(), "m0");
    }

    @BeforeRestart
    void beforeWildcardDurableSurvives(Run t) throws Exception {
        t.subscribeAndLeave(t.topic("eu.*"), null);
        t.send(t.topic("eu.fr"), "old");
    }

    @AfterRestart
    void afterWildcardDurableSurvives(Run t) throws Exception {
        t.send(t.topic("eu.de"), "new");
        Session session = t.sessionAs(t.name, AUTO_ACKNOWLEDGE);
        expectInAnyOrder(session.createDurableSubscriber(t.topic("eu.*"), SUBSCRIPTION)::receive, "old", "new");
    }

    @BeforeRestart
    void beforeCompositeCopiesAreIndependent(Run t) throws Exception {
        t.send(t.queues("a", "b"), "m0");
        t.expectLeft(t.queue("a"), "m0");
    }

    @AfterRestart
    void afterCompositeCopiesAreIndependent(Run t) throws Exception {
        t.expectLeft(t.queue("a"));
        equal("JMSDestination", t.queue("b"), t.expectLeft(t.queue("b"), "m0").get(0).getJMSDestination());
    }

    @Deep
    void destinationNamesAreTakenLiterally(Run t) throws Exception {
        List<String> names =
                List.of("case", "CASE", "a b", "a/b", "a:b", "a_b", "a%b", "a'b\"", "a..b", "a*b", "\u961f\u5217");
        for (String name : names) t.send(t.queue(name), name);
        for (String name : names) equal("browsed", List.of(name), t.browse(t.queue(name)));
    }

    @Deep
    void compositeNamingAQueueTwiceSendsOnce(Run t) throws Exception {
        t.send(t.queues("a", "a"), "m0");
        t.expectLeft(t.queue("a"), "m0");
    }

    @Deep
    void overlappingCompositeSubscriberGetsOneCopy(Run t) throws Exception {
        MessageConsumer subscriber = t.consumer(t.topics("a", "*"));
        t.send(t.topic("a"), "m0");
        expect(subscriber, "m0");
    }
}
