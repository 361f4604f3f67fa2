package artemis;

import static jakarta.jms.DeliveryMode.*;
import static jakarta.jms.Session.*;
import static java.util.stream.Collectors.toSet;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;

import jakarta.jms.*;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.client.ServerLocator;
import scenarios.support.*;

/** Shared subscriptions, and the names that only Artemis has. */
class CoreSubscriptionTest {
    @Artemis
    void sharedSubscription(Run t) throws Exception {
        MessageConsumer first = t.session(AUTO_ACKNOWLEDGE).createSharedConsumer(t.topic(), t.name);
        MessageConsumer second = t.session(AUTO_ACKNOWLEDGE).createSharedConsumer(t.topic(), t.name);
        MessageConsumer apart = t.consumer(t.topic());
        // A round trip for each, after which the broker has their credit.
        expect(first);
        expect(second);
        t.send(t.topic(), "m0", "m1");
        equal("one each", false, text(next(first)).equals(text(next(second))));
        expect(first);
        expect(apart, "m0", "m1");
    }

    @Artemis
    void sharedSubscriptionEndsWithItsLastConsumer(Run t) throws Exception {
        Session session = t.sessionAs(t.name, AUTO_ACKNOWLEDGE);
        session.createSharedConsumer(t.topic(), "s.1").close();
        // Artemis removes it a moment after the close, and until then refuses another selector.
        MessageConsumer[] again = new MessageConsumer[1];
        eventually("removed", () -> !refused(() -> again[0] = session.createSharedConsumer(t.topic(), "s.1", "n = 1")));
        t.send(t.topic(), t.text("no", "n", 0), t.text("yes", "n", 1));
        expect(again[0], "yes");
    }

    @Artemis
    void sharedDurableSubscription(Run t) throws Exception {
        String name = t.name + ".with\\dots.";
        String selector = "JMSPriority = 4 AND JMSDeliveryMode = 'PERSISTENT'";
        Session session = t.session(AUTO_ACKNOWLEDGE);
        session.createSharedDurableConsumer(t.topic(), name, selector).close();
        t.send(t.topic(), "m0", "m1");
        MessageConsumer consumer = t.session(AUTO_ACKNOWLEDGE).createSharedDurableConsumer(t.topic(), name, selector);
        expect(consumer, "m0", "m1");
        fails(JMSException.class, () -> session.createSharedDurableConsumer(t.topic(), name, "n = 1"));
        fails(JMSException.class, () -> session.unsubscribe(name));
        consumer.close();
        t.send(t.topic(), "m2");
        session.unsubscribe(name);
        expect(session.createSharedDurableConsumer(t.topic(), name, selector));
    }

    @Artemis
    void durableKeepsItsBacklogWithRenamedHeadersAndNoLocal(Run t) throws Exception {
        String selector = "JMSPriority > 3 AND JMSDeliveryMode <> 'NON_PERSISTENT' AND note <> 'JMSPriority'";
        Session session = t.sessionAs(t.name + ".app", AUTO_ACKNOWLEDGE);
        session.createDurableSubscriber(t.topic(), "s.1", selector, true).close();
        session.createProducer(t.topic()).send(t.text("own", "note", "x"));
        t.disconnect(session);
        t.send(t.topic(), t.text("kept", "note", "x"), t.text("not selected", "note", "JMSPriority"));
        expect(t.sessionAs(t.name + ".app", AUTO_ACKNOWLEDGE).createDurableSubscriber(t.topic(), "s.1", selector, true), "kept");
    }

    @Artemis
    void wildcardTopics(Run t) throws Exception {
        MessageConsumer oneWord = t.consumer(t.topic("*"));
        MessageConsumer anyWords = t.consumer(t.topic("#"));
        MessageConsumer between = t.consumer(t.topic("#.z"));
        t.send(t.topic("a"), "a");
        t.send(t.topic("a.b.z"), "a.b.z");
        equal("JMSDestination", t.topic("a"), expect(oneWord, "a").get(0).getJMSDestination());
        expect(anyWords, "a", "a.b.z");
        expect(between, "a.b.z");
    }

    @Artemis
    void wildcardQueueGetsCopies(Run t) throws Exception {
        MessageConsumer all = t.consumer(t.queue("#"));
        t.send(t.queue("a"), "m0");
        expect(all, "m0");
        t.expectLeft(t.queue("a"), "m0");
    }

    @Artemis
    void qualifiedQueue(Run t) throws Exception {
        Queue first = t.home().createQueue(t.name + "::" + t.name + "-1");
        Queue second = t.home().createQueue(t.name + "::" + t.name + "-2");
        MessageConsumer other = t.consumer(second);
        t.send(first, "m0", "m1");
        equal("JMSDestination", first, t.expectLeft(first, "m0", "m1").get(0).getJMSDestination());
        expect(other);
    }

    @Artemis
    void qualifiedQueueOfATopic(Run t) throws Exception {
        Topic named = t.home().createTopic(t.name + "::" + t.name + ".a");
        Inbox inbox = Inbox.on(t.consumer(named), t.consumer(named));
        t.send(t.topic(), "m0", "m1");
        expectInAnyOrder(inbox, "m0", "m1");
        MessageConsumer other = t.consumer(t.topic());
        t.send(named, "only there");
        expect(inbox, "only there");
        expect(other);
    }

    @Artemis
    void qualifiedSubscriptionIsBrowsed(Run t) throws Exception {
        t.home().createSharedDurableConsumer(t.topic(), t.name + "-s").close();
        t.send(t.topic(), "m0");
        equal("browsed", List.of("m0"), t.browse(t.home().createQueue(t.name + "::" + t.name + "-s")));
        expect(t.session(AUTO_ACKNOWLEDGE).createSharedDurableConsumer(t.topic(), t.name + "-s"), "m0");
    }

    /** Real Artemis refuses this send from a newer client. */
    @OursOnly
    void qualifiedSubscriptionIsSentToAsAQueue(Run t) throws Exception {
        t.home().createSharedDurableConsumer(t.topic(), t.name + "-s").close();
        t.send(t.home().createQueue(t.name + "::" + t.name + "-s"), "m0");
        expect(t.session(AUTO_ACKNOWLEDGE).createSharedDurableConsumer(t.topic(), t.name + "-s"), "m0");
    }

    @Artemis
    void sharedClientId(Run t) throws Exception {
        String[] options = {"enableSharedClientID=true", "clientID=" + t.name};
        Inbox inbox = Inbox.on(t.session(AUTO_ACKNOWLEDGE, options).createSharedDurableConsumer(t.topic(), "s"),
                t.session(AUTO_ACKNOWLEDGE, options).createSharedDurableConsumer(t.topic(), "s"));
        t.send(t.topic(), "m0", "m1");
        expectInAnyOrder(inbox, "m0", "m1");
    }

    /** A message-driven bean has a connection for each of its sessions, and they all read one queue. */
    @Artemis
    void resourceAdapterSessionsShareAQueue(Run t) throws Exception {
        try (ServerLocator locator = ActiveMQClient.createServerLocator(url())) {
            List<String> queues = List.of(t.name + ".durable", UUID.randomUUID().toString());
            List<String> received = new CopyOnWriteArrayList<>();
            for (boolean first : List.of(true, false)) {
                ClientSession session = locator.createSessionFactory().createSession();
                session.addMetaData("resource-adapter", "inbound");
                session.addMetaData("jms-client-id", t.name);
                for (String name : queues) {
                    boolean durable = name.endsWith("durable");
                    if (first) session.createQueue(new QueueConfiguration(name).setAddress(t.name).setDurable(durable).setTemporary(!durable));
                    session.createConsumer(name).setMessageHandler(message -> received.add(name));
                }
                session.start();
                equal("the topic's queues", Set.copyOf(queues),
                        session.addressQuery(new SimpleString(t.name)).getQueueNames().stream().map(String::valueOf).collect(toSet()));
            }
            t.send(t.topic(), "m0");
            eventually("a copy in each queue", () -> received.containsAll(queues));
            equal("a third copy", false, within(QUIET_MS, () -> received.size() > 2));
        }
    }
}
