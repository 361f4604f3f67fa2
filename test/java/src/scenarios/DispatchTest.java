package scenarios;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import scenarios.support.*;

class DispatchTest {
    @Wide
    void competingConsumersTakeTurns(Run t) throws Exception {
        MessageConsumer first = t.consumer(t.queue());
        MessageConsumer second = t.consumer(t.queue());
        t.send(t.queue(), series(0, 6));
        expect(first, "m0", "m2", "m4");
        expect(second, "m1", "m3", "m5");
    }

    @Wide
    void competingConsumersUnderLoad(Run t) throws Exception {
        Inbox inbox = new Inbox();
        for (int i = 0; i < 3; i++) t.consumer(t.queue(), prefetch(10)).setMessageListener(inbox);
        List<Future<?>> senders = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            Session session = t.session(AUTO_ACKNOWLEDGE);
            Queue queue = t.queue();
            String[] texts = series(i * 100, i * 100 + 100);
            senders.add(inBackground(() -> {
                send(session, queue, texts);
                return null;
            }));
        }
        for (Future<?> sender : senders) sender.get();
        expectInAnyOrder(inbox, series(0, 300));
    }

    @Wide
    void orderKeptBeyondPrefetch(Run t) throws Exception {
        t.sendBatch(t.queue(), series(0, 2500));
        t.expectLeft(t.queue(), series(0, 2500));
    }

    @Wide
    void priorityDoesNotReorder(Run t) throws Exception {
        for (int priority : new int[] {1, 9, 4}) t.send(t.queue(), t.text("p" + priority), PERSISTENT, priority, 0);
        t.expectLeft(t.queue(), "p1", "p9", "p4");
    }

    @Wide
    void prefetchDefaultHoardsBacklog(Run t) throws Exception {
        t.send(t.queue(), series(0, 5));
        MessageConsumer first = t.consumer(t.queue());
        take(first, "m0");
        MessageConsumer second = t.consumer(t.queue());
        expect(second);
        first.close();
        deliveryCount(1, expect(second, series(1, 5)));
    }

    @Wide
    void prefetchZeroPullsOnDemand(Run t) throws Exception {
        MessageConsumer first = t.consumer(t.queue(), prefetch(0));
        MessageConsumer second = t.consumer(t.queue(), prefetch(0));
        t.send(t.queue(), series(0, 3));
        take(second, "m0");
        take(first, "m1");
        expect(second, "m2");
        Future<Message> blocked = inBackground(first::receive);
        Thread.sleep(QUIET_MS);
        t.send(t.queue(), "m3");
        equal("text", "m3", text(blocked.get(WAIT_MS, TimeUnit.MILLISECONDS)));
    }

    @Wide
    void prefetchOneSparesTheBacklog(Run t) throws Exception {
        MessageConsumer idle = t.consumer(t.queue(), prefetch(1));
        t.send(t.queue(), series(0, 5));
        expect(t.consumer(t.queue(), prefetch(1)), series(1, 5));
        expect(idle, "m0");
    }

    @Wide
    void prefetchWindowGrowsWhileUnacknowledged(Run t) throws Exception {
        for (int mode : new int[] {CLIENT_ACKNOWLEDGE, SESSION_TRANSACTED}) {
            Queue queue = t.queue("mode" + mode);
            t.sendBatch(queue, series(0, 20));
            expect(t.session(mode, prefetch(1)).createConsumer(queue), series(0, 20));
        }
    }

    @Wide
    void receiveNoWait(Run t) throws Exception {
        MessageConsumer consumer = t.consumer(t.queue());
        equal("empty queue", null, consumer.receiveNoWait());
        t.send(t.queue(), "m0");
        eventually("message prefetched", () -> consumer.receiveNoWait() != null);
        equal("drained queue", null, consumer.receiveNoWait());
    }

    @Wide
    void receiveNoWaitWithPrefetchZero(Run t) throws Exception {
        MessageConsumer consumer = t.consumer(t.queue(), prefetch(0));
        equal("empty queue", null, consumer.receiveNoWait());
        t.send(t.queue(), "m0");
        Thread.sleep(QUIET_MS);
        equal("text", "m0", text(consumer.receiveNoWait()));
        equal("drained queue", null, consumer.receiveNoWait());
    }

    @Wide
    void consumerPriority(Run t) throws Exception {
        MessageConsumer low = t.consumer(t.queue());
        MessageConsumer high = t.consumer(t.withOptions(t.queue(), "consumer.priority=10"));
        t.send(t.queue(), series(0, 4));
        expect(high, series(0, 4));
        expect(low);
    }

    @Wide
    void exclusiveConsumerAndTakeover(Run t) throws Exception {
        Queue exclusive = t.withOptions(t.queue(), "consumer.exclusive=true");
        MessageConsumer ordinary = t.consumer(t.queue());
        MessageConsumer owner = t.consumer(exclusive);
        MessageConsumer standby = t.consumer(exclusive);
        t.send(t.queue(), series(0, 4));
        take(owner, "m0", "m1");
        expect(standby);
        owner.close();
        expect(standby, "m2", "m3");
        expect(ordinary);
    }

    @Deep
    void exclusiveConsumerHandsOverItsTransaction(Run t) throws Exception {
        Queue exclusive = t.withOptions(t.queue(), "consumer.exclusive=true");
        Session session = t.session(SESSION_TRANSACTED);
        MessageConsumer owner = session.createConsumer(exclusive);
        MessageConsumer standby = t.consumer(exclusive);
        t.send(t.queue(), series(0, 3));
        take(owner, "m0");
        session.commit();
        take(owner, "m1");
        t.cutSocket(session);
        expect(standby, "m1", "m2");
    }

    @Deep
    void exclusiveConsumerKeepsWhatItHasNoRoomFor(Run t) throws Exception {
        MessageConsumer owner = t.consumer(t.queue(), prefetch(1), "jms.exclusiveConsumer=true");
        MessageConsumer ordinary = t.consumer(t.queue());
        t.send(t.queue(), series(0, 4));
        expect(ordinary);
        equal("browsed", List.of(series(0, 4)), t.browse(t.queue()));
        take(owner, "m0");
        owner.close();
        expect(ordinary, series(1, 4));
    }

    @Deep
    void exclusiveConsumerOfHigherPriorityTakesOver(Run t) throws Exception {
        MessageConsumer first = t.consumer(t.withOptions(t.queue(), "consumer.exclusive=true"));
        MessageConsumer higher = t.consumer(t.withOptions(t.queue(), "consumer.exclusive=true&consumer.priority=5"));
        t.send(t.queue(), "m0");
        expect(higher, "m0");
        expect(first);
    }

    @Deep
    void consumerPriorityOverflowsWhenFull(Run t) throws Exception {
        MessageConsumer low = t.consumer(t.queue());
        MessageConsumer high = t.consumer(t.withOptions(t.queue(), "consumer.priority=10"), prefetch(2));
        t.send(t.queue(), series(0, 5));
        expect(low, series(2, 5));
        expect(high, series(0, 2));
    }

    @Deep
    void consumerPriorityYieldsToSelector(Run t) throws Exception {
        MessageConsumer low = t.consumer(t.queue());
        MessageConsumer high =
                t.session(AUTO_ACKNOWLEDGE).createConsumer(t.withOptions(t.queue(), "consumer.priority=10"), "n = 2");
        t.send(t.queue(), t.text("a", "n", 1), t.text("b", "n", 2));
        expect(low, "a");
        expect(high, "b");
    }

    @Deep
    void pullInTransaction(Run t) throws Exception {
        t.send(t.queue(), series(0, 4));
        Session session = t.session(SESSION_TRANSACTED, prefetch(0), FAST_REDELIVERY);
        MessageConsumer consumer = session.createConsumer(t.queue());
        take(consumer, "m0", "m1");
        session.commit();
        take(consumer, "m2");
        counters(t, t.queue(), "size=2 inflightCount=1");
        t.disconnect(session);
        List<Message> left = t.expectLeft(t.queue(), "m2", "m3");
        deliveryCount(2, left.subList(0, 1));
        deliveryCount(1, left.subList(1, 2));
    }

    @Deep
    void pullThatTimedOutTakesNothing(Run t) throws Exception {
        MessageConsumer puller = t.consumer(t.queue(), prefetch(0));
        equal("empty queue", null, puller.receive(200));
        t.send(t.queue(), "m0");
        t.expectLeft(t.queue(), "m0");
    }

    @Deep
    void pullSkipsExpiredAndUnselected(Run t) throws Exception {
        t.send(t.queue(), t.text("stale", "n", 2), NON_PERSISTENT, 4, 200);
        t.send(t.queue(), t.text("a", "n", 1), t.text("b", "n", 2));
        Thread.sleep(300);
        expect(t.session(AUTO_ACKNOWLEDGE, prefetch(0)).createConsumer(t.queue(), "n = 2"), "b");
    }
}
