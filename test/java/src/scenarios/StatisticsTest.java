package scenarios;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.HashMap;
import java.util.List;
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

    @Deep
    void averageMessageSizeCountsAKilobyteBesideThePayload(Run t) throws Exception {
        t.send(t.queue(), t.bytes(new byte[100]), t.bytes(new byte[300]));
        counters(t, t.queue(), "averageMessageSize=1224");
    }

    @Deep
    void statisticsOfManyEndWithAnEmptyMap(Run t) throws Exception {
        t.send(t.queue("a"), "m0");
        t.send(t.queue("b"), "m0", "m1");
        Message query = t.text("", "ActiveMQ.Statistics.Destination.List.End.With.Null", true);
        query.setJMSCorrelationID("query-7");
        MessageConsumer answers =
                ask(t, t.home().createQueue("ActiveMQ.Statistics.Destination." + t.name + ".>"), query);
        Map<String, Long> sizes = new HashMap<>();
        for (MapMessage answer; (answer = (MapMessage) next(answers)).getMapNames().hasMoreElements(); ) {
            equal("JMSCorrelationID", "query-7", answer.getJMSCorrelationID());
            sizes.put(answer.getString("destinationName"), answer.getLong("size"));
        }
        equal("sizes", Map.of(t.queue("a").toString(), 1L, t.queue("b").toString(), 2L), sizes);
    }

    @Deep
    void statisticsOfUnknownQueueAreSilent(Run t) throws Exception {
        expect(ask(t, t.home().createQueue("ActiveMQ.Statistics.Destination." + t.name), t.home().createMessage()));
    }

    @Deep
    void statisticsHaveEveryKeyWithItsType(Run t) throws Exception {
        t.send(t.queue(), "m0");
        Queue query = t.home().createQueue("ActiveMQ.Statistics.Destination." + t.name);
        checkTypes((MapMessage) next(ask(t, query, t.home().createMessage())), Map.of(String.class, "destinationName"));
    }

    @Deep
    void statisticsOfTheBroker(Run t) throws Exception {
        t.send(t.queue(), series(0, 3));
        Queue query = t.home().createQueue("ActiveMQ.Statistics.Broker");
        MapMessage answer = (MapMessage) next(ask(t, query, t.home().createMessage()));
        checkTypes(answer, Map.of(
                String.class, "openwire stomp dataDirectory",
                Long.class, "storeUsage storeLimit tempUsage tempLimit",
                Integer.class, "storePercentUsage tempPercentUsage"));
        atLeast("enqueueCount", 3, answer.getLong("enqueueCount"));
    }

    @Deep
    void statisticsCountProducersAndExpiry(Run t) throws Exception {
        MessageProducer producer = t.home().createProducer(t.queue());
        for (String text : series(0, 3)) producer.send(t.text(text), NON_PERSISTENT, 4, 1500);
        counters(t, t.queue(), "enqueueCount=3 producerCount=1");
        producer.close();
        Thread.sleep(1600);
        t.expectLeft(t.queue());
        counters(t, t.queue(), "size=0 dequeueCount=3 expiredCount=3 producerCount=0");
    }

    static void checkTypes(MapMessage answer, Map<Class<?>, String> furtherKeys) throws JMSException {
        Map<Class<?>, String> commonKeys = Map.of(
                String.class, "brokerName brokerId",
                Long.class, "size enqueueCount dequeueCount dispatchCount inflightCount expiredCount consumerCount"
                        + " producerCount messagesCached memoryUsage memoryLimit averageMessageSize",
                Integer.class, "memoryPercentUsage",
                Double.class, "averageEnqueueTime minEnqueueTime maxEnqueueTime");
        for (var keys : List.of(commonKeys, furtherKeys)) {
            for (var ofType : keys.entrySet()) {
                for (String key : ofType.getValue().split(" ")) {
                    Object value = answer.getObject(key);
                    equal("type of " + key, ofType.getKey(), value == null ? null : value.getClass());
                }
            }
        }
    }
}
