package scenarios;

import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;

import jakarta.jms.*;
import java.util.Map;
import scenarios.support.*;

class StatisticsTest {
    @Wide
    void statisticsPlugin(Run t) throws Exception {
        t.send(t.queue(), series(0, 5));
        take(t.consumer(t.queue(), prefetch(0), "jms.sendAcksAsync=false"), "m0", "m1");
        Message query = t.home().createMessage();
        query.setJMSReplyTo(t.queue("answer"));
        t.send(t.home().createQueue("ActiveMQ.Statistics.Destination." + t.name), query);
        MapMessage answer = (MapMessage) next(t.consumer(t.queue("answer")));
        equal("destinationName", "queue://" + t.name, answer.getString("destinationName"));
        Map<String, Long> counters = Map.of(
                "size", 3L, "enqueueCount", 5L, "dequeueCount", 2L, "inflightCount", 0L, "consumerCount", 1L);
        for (var counter : counters.entrySet()) {
            equal(counter.getKey(), counter.getValue(), answer.getObject(counter.getKey()));
        }
    }
}
