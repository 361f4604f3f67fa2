package scenarios;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Messages.*;

import jakarta.jms.*;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import scenarios.support.*;

class DeliveryTest {
    @Core
    void queueSyncReceiveBlocks(Run t) throws Exception {
        MessageConsumer consumer = t.consumer(t.queue());
        Future<Message> blocked = inBackground(consumer::receive);
        Thread.sleep(QUIET_MS);
        equal("returned before a send", false, blocked.isDone());
        t.send(t.queue(), "m0");
        equal("text", "m0", text(blocked.get(WAIT_MS, TimeUnit.MILLISECONDS)));
    }

    @Core
    void queueListener(Run t) throws Exception {
        t.send(t.queue(), series(0, 3));
        Inbox inbox = Inbox.on(t.consumer(t.queue()));
        t.send(t.queue(), series(3, 6));
        expect(inbox, series(0, 6));
    }

    @Core
    void queueMessageHasOneConsumer(Run t) throws Exception {
        Inbox inbox = Inbox.on(t.consumer(t.queue()), t.consumer(t.queue()), t.consumer(t.queue()));
        t.send(t.queue(), "m0");
        expect(inbox, "m0");
    }

    @Core
    void queueNonPersistentMapsWaitForLateConsumer(Run t) throws Exception {
        Session sending = t.session(SESSION_TRANSACTED);
        MessageProducer producer = sending.createProducer(t.queue());
        producer.setDeliveryMode(NON_PERSISTENT);
        for (long i = 0; i < 21; i++) {
            MapMessage map = sending.createMapMessage();
            map.setLong("stamp", 1_700_000_000_000L + i);
            producer.send(map);
        }
        sending.commit();
        t.disconnect(sending);

        Session receiving = t.session(SESSION_TRANSACTED);
        Inbox inbox = new Inbox();
        receiving.createConsumer(t.queue()).setMessageListener(t.listener(message -> {
            receiving.commit();
            inbox.onMessage(message);
        }));
        for (long i = 0; i < 21; i++) {
            MapMessage map = (MapMessage) next(inbox);
            equal("stamp", 1_700_000_000_000L + i, map.getLong("stamp"));
            equal("mode", NON_PERSISTENT, map.getJMSDeliveryMode());
        }
        t.disconnect(receiving);
        t.expectLeft(t.queue());
    }

    @Core
    void topicFiveSubscribers(Run t) throws Exception {
        List<Inbox> inboxes = new ArrayList<>();
        for (int i = 0; i < 5; i++) inboxes.add(Inbox.on(t.consumer(t.topic())));
        t.send(t.topic(), series(0, 3));
        for (Inbox inbox : inboxes) expect(inbox, series(0, 3));
    }

    @Core
    void topicLateSubscriberGetsNothing(Run t) throws Exception {
        t.send(t.topic(), "early");
        MessageConsumer subscriber = t.consumer(t.topic());
        expect(subscriber);
        t.send(t.topic(), "late");
        expect(subscriber, "late");
    }
}
