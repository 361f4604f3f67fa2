package scenarios;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.DUPS_OK_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.List;
import scenarios.support.*;

class BrowsingTest {
    @Wide
    void browserLeavesMessages(Run t) throws Exception {
        equal("empty queue", List.of(), t.browse(t.queue()));
        t.send(t.queue(), series(0, 5));
        equal("first look", List.of(series(0, 5)), t.browse(t.queue()));
        equal("second look", List.of(series(0, 5)), t.browse(t.queue()));
        deliveryCount(1, t.expectLeft(t.queue(), series(0, 5)));
    }

    @Wide
    void browserWithSelector(Run t) throws Exception {
        t.send(t.queue(), t.text("a", "n", 1), t.text("b", "n", 2), t.text("c", "n", 3));
        equal("browsed", List.of("a", "c"), browse(t.home().createBrowser(t.queue(), "n <> 2")));
    }

    @Deep
    void browserGoesBeyondItsPrefetch(Run t) throws Exception {
        t.sendBatch(t.queue(), series(0, 300));
        equal("browsed", List.of(series(0, 300)),
                browse(t.session(AUTO_ACKNOWLEDGE, prefetch(10)).createBrowser(t.queue())));
        counters(t, t.queue(), "size=300 dequeueCount=0");
    }

    @Deep
    void browserInEverySessionModeTakesNothing(Run t) throws Exception {
        t.send(t.queue(), series(0, 3));
        for (int mode : new int[] {SESSION_TRANSACTED, CLIENT_ACKNOWLEDGE, DUPS_OK_ACKNOWLEDGE}) {
            Session session = t.session(mode);
            equal("browsed in mode " + mode, List.of(series(0, 3)), browse(session.createBrowser(t.queue())));
            if (mode == SESSION_TRANSACTED) session.commit();
        }
        deliveryCount(1, t.expectLeft(t.queue(), series(0, 3)));
    }

    @Deep
    void browserPulls(Run t) throws Exception {
        t.send(t.queue(), series(0, 3));
        equal("browsed", List.of(series(0, 3)),
                browse(t.session(AUTO_ACKNOWLEDGE, prefetch(0)).createBrowser(t.queue())));
    }

    @Deep
    void browserSeesHeldButNotExpiredMessages(Run t) throws Exception {
        t.send(t.queue(), "held");
        take(t.session(SESSION_TRANSACTED, prefetch(0)).createConsumer(t.queue()), "held");
        t.send(t.queue(), t.text("stale"), NON_PERSISTENT, 4, 200);
        t.send(t.queue(), "waiting");
        Thread.sleep(300);
        equal("browsed", List.of("held", "waiting"), t.browse(t.queue()));
    }

    @Deep
    void browserClosedEarlyLeavesNoMark(Run t) throws Exception {
        t.sendBatch(t.queue(), series(0, 50));
        QueueBrowser browser = t.session(AUTO_ACKNOWLEDGE, prefetch(10)).createBrowser(t.queue());
        equal("first", "m0", text((Message) browser.getEnumeration().nextElement()));
        browser.close();
        deliveryCount(1, t.expectLeft(t.queue(), series(0, 50)));
    }
}
