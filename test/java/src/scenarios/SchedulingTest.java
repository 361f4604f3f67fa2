package scenarios;

import static scenarios.support.Checks.*;
import static scenarios.support.Messages.*;

import jakarta.jms.*;
import scenarios.support.*;

class SchedulingTest {
    @Wide
    void scheduledDelay(Run t) throws Exception {
        MessageConsumer consumer = t.consumer(t.queue());
        long start = System.currentTimeMillis();
        t.send(t.queue(), t.text("later", "AMQ_SCHEDULED_DELAY", 2000L), t.text("now"));
        take(consumer, "now");
        Message later = one(consumer, "later");
        atLeast("delay", 2000, System.currentTimeMillis() - start);
        equal("has scheduledJobId", true, later.propertyExists("scheduledJobId"));
        expect(consumer);
    }

    @Wide
    void scheduledRepeat(Run t) throws Exception {
        Message message = t.text("tick", "AMQ_SCHEDULED_PERIOD", 300L);
        message.setIntProperty("AMQ_SCHEDULED_REPEAT", 2);
        t.send(t.queue(), message);
        MessageConsumer consumer = t.consumer(t.queue());
        take(consumer, repeated("tick", 3));
        equal("fourth tick", null, consumer.receive(1200));
    }
}
