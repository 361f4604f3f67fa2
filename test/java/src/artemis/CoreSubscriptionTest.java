package artemis;

import static jakarta.jms.DeliveryMode.*;
import static jakarta.jms.Session.*;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;

import jakarta.jms.*;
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
        t.expectLeft(first, "m0", "m1");
        expect(other);
    }

    @Artemis
    void qualifiedQueueOfATopic(Run t) throws Exception {
        Topic named = t.home().createTopic(t.name + "::" + t.name + ".a.b");
        Inbox inbox = Inbox.on(t.consumer(named), t.consumer(named));
        t.send(t.topic(), "m0", "m1");
        expectInAnyOrder(inbox, "m0", "m1");
        MessageConsumer other = t.consumer(t.topic());
        t.send(named, "only there");
        expect(inbox, "only there");
        expect(other);
    }
}
