package artemis;

import static jakarta.jms.DeliveryMode.*;
import static jakarta.jms.Session.*;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;

import jakarta.jms.*;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import scenarios.support.*;

/** Every scenario runs from Artemis's client to Classic's, and the other way round. */
class AcrossProtocolsTest {
    interface Exchange {
        void run(Session from, Session to, Queue queue, Queue queueOfReader) throws Exception;
    }

    private static Session classic(Run t, String options) throws JMSException {
        Connection connection = t.adopt(factory(url() + options).createConnection());
        connection.start();
        return connection.createSession(false, AUTO_ACKNOWLEDGE);
    }

    private static void bothWays(Run t, boolean compress, Exchange exchange) throws Exception {
        Session core = t.session(AUTO_ACKNOWLEDGE, "compressLargeMessage=" + compress);
        Session classic = classic(t, "?jms.useCompression=" + compress);
        exchange.run(core, classic, core.createQueue(t.name + ".1"), classic.createQueue(t.name + ".1"));
        exchange.run(classic, core, classic.createQueue(t.name + ".2"), core.createQueue(t.name + ".2"));
    }

    private static Exchange everyBody(int size) {
        return (from, to, queue, queueOfReader) -> {
            String text = AWKWARD_TEXT.repeat(size);
            Map<String, Object> values = new HashMap<>(TYPED_VALUES);
            values.putAll(Map.of("aChar", '\u961f', "text", text, "short", "a\0", "medium", AWKWARD_TEXT, "bytes", randomBytes(size)));
            values.put("nothing", null);
            MessageProducer producer = from.createProducer(queue);
            BytesMessage bytes = from.createBytesMessage();
            bytes.writeBytes(randomBytes(size * 20));
            // Artemis's client sends four zeros for a BytesMessage that was never written to.
            BytesMessage noBytes = from.createBytesMessage();
            noBytes.writeBytes(new byte[0]);
            MapMessage map = from.createMapMessage();
            StreamMessage stream = from.createStreamMessage();
            for (var entry : values.entrySet()) {
                map.setObject(entry.getKey(), entry.getValue());
                stream.writeObject(entry.getValue());
            }
            for (Message message : List.of(from.createTextMessage(text), bytes, map, stream,
                    from.createObjectMessage(new ArrayList<>(List.of(text))), from.createTextMessage(),
                    noBytes, from.createMapMessage(), from.createObjectMessage(), from.createMessage())) {
                producer.send(withTypedProperties(message));
            }

            MessageConsumer consumer = to.createConsumer(queueOfReader, "aShort = -300 AND aFloat < 1");
            checkTypedProperties(one(consumer, text));
            equal("bytes", randomBytes(size * 20), bytes(next(consumer)));
            MapMessage gotMap = (MapMessage) next(consumer);
            StreamMessage gotStream = (StreamMessage) next(consumer);
            for (var entry : values.entrySet()) {
                equal("map's " + entry.getKey(), entry.getValue(), gotMap.getObject(entry.getKey()));
                equal("stream's " + entry.getKey(), entry.getValue(), gotStream.readObject());
            }
            equal("object", List.of(text), ((ObjectMessage) next(consumer)).getObject());
            equal("no text", null, text(next(consumer)));
            equal("no bytes", new byte[0], bytes(next(consumer)));
            equal("no entries", List.of(), listOf(((MapMessage) next(consumer)).getMapNames()));
            equal("no object", null, ((ObjectMessage) next(consumer)).getObject());
            checkTypedProperties(next(consumer));
        };
    }

    @OursOnly
    void acrossBodies(Run t) throws Exception {
        bothWays(t, false, everyBody(1));
    }

    @OursOnly
    void acrossLargeBodies(Run t) throws Exception {
        bothWays(t, false, everyBody(20_000));
    }

    @OursOnly
    void acrossCompressedBodies(Run t) throws Exception {
        bothWays(t, true, everyBody(20_000));
    }

    /** The 2.19 client sends the inflated body on, still marked as compressed. */
    @OursOnly
    void acrossForwardedCompressedBody(Run t) throws Exception {
        String text = "a".repeat(200_000);
        send(t.session(AUTO_ACKNOWLEDGE, "compressLargeMessage=true"), t.queue(), text);
        Message received = next(t.consumer(t.queue()));
        t.send(t.queue("on"), received, received);
        MessageConsumer core = t.consumer(t.queue("on"));
        one(core, text);
        core.close();
        Session classic = classic(t, "");
        one(classic.createConsumer(classic.createQueue(t.queue("on").getQueueName())), text);
    }

    @OursOnly
    void acrossHeaders(Run t) throws Exception {
        bothWays(t, false, (from, to, queue, queueOfReader) -> {
            Message sent = from.createTextMessage("m0");
            sent.setJMSCorrelationID(AWKWARD_TEXT);
            sent.setJMSType("order");
            sent.setJMSReplyTo(from.createTopic(t.name));
            sent.setStringProperty("JMSXGroupID", "g");
            sent.setIntProperty("JMSXGroupSeq", 3);
            from.createProducer(queue).send(sent, PERSISTENT, 7, 600_000);
            Message got = one(to.createConsumer(queueOfReader), "m0");
            equal("headers",
                    List.of(AWKWARD_TEXT, "order", to.createTopic(t.name), queueOfReader, "g", 3, 7, sent.getJMSTimestamp(), sent.getJMSExpiration()),
                    List.of(got.getJMSCorrelationID(), got.getJMSType(), got.getJMSReplyTo(), got.getJMSDestination(),
                            got.getStringProperty("JMSXGroupID"), got.getIntProperty("JMSXGroupSeq"), got.getJMSPriority(),
                            got.getJMSTimestamp(), got.getJMSExpiration()));
            equal("the protocol's own properties", List.of(), listOf(got.getPropertyNames()).stream().filter(name -> name.toString().startsWith("_")).toList());
        });
    }

    @OursOnly
    void acrossRequestAndReply(Run t) throws Exception {
        bothWays(t, false, (from, to, queue, queueOfReader) -> {
            MessageConsumer service = to.createConsumer(queueOfReader);
            for (Destination replyTo : List.of(from.createTemporaryQueue(), from.createTemporaryTopic(), from.createQueue(t.name))) {
                Message request = from.createTextMessage("request");
                request.setJMSReplyTo(replyTo);
                from.createProducer(queue).send(request);
                MessageConsumer replies = from.createConsumer(replyTo, "JMSCorrelationID = '" + request.getJMSMessageID() + "'");
                Message got = one(service, "request");
                Message reply = to.createTextMessage("reply");
                reply.setJMSCorrelationID(got.getJMSMessageID());
                to.createProducer(got.getJMSReplyTo()).send(reply);
                equal("JMSCorrelationID", request.getJMSMessageID(), one(replies, "reply").getJMSCorrelationID());
                replies.close();
            }
        });
    }

    @OursOnly
    void acrossSelectingByMessageId(Run t) throws Exception {
        bothWays(t, false, (from, to, queue, queueOfReader) -> {
            send(from, queue, "m0", "m1");
            Message second = (Message) listOf(to.createBrowser(queueOfReader).getEnumeration()).get(1);
            one(to.createConsumer(queueOfReader, "JMSMessageID = '" + second.getJMSMessageID() + "'"), "m1");
        });
    }

    @OursOnly
    void acrossOneGroup(Run t) throws Exception {
        Session classic = classic(t, "");
        MessageConsumer[] consumers = {t.consumer(t.queue()), classic.createConsumer(classic.createQueue(t.name))};
        Message first = classic.createTextMessage("m0");
        first.setStringProperty("JMSXGroupID", "g");
        classic.createProducer(classic.createQueue(t.name)).send(first);
        t.send(t.queue(), t.text("m1", "JMSXGroupID", "g"), t.text("m2", "JMSXGroupID", "g"));
        expect(consumers[0], "m0", "m1", "m2");
        expect(consumers[1]);
    }

    @OursOnly
    void acrossOneDurableSubscription(Run t) throws Exception {
        Connection connection = factory(url()).createConnection();
        connection.setClientID(t.name);
        Session classic = connection.createSession(false, AUTO_ACKNOWLEDGE);
        classic.createDurableSubscriber(classic.createTopic(t.name), Steps.SUBSCRIPTION, "JMSPriority = 4", false);
        connection.close();
        t.send(t.topic(), "m0");
        t.expectBacklog(t.topic(), "JMSPriority = 4", "m0");
    }

    @OursOnly
    void unsupportedIsNamed(Run t) throws Exception {
        contains(fails(JMSException.class, () -> t.send(t.home().createQueue("activemq.management"), "m0")).getMessage(), "management");
        contains(fails(JMSException.class, () -> t.send(t.queue("a,b"), "m0")).getMessage(), "comma");
        contains(fails(InvalidSelectorException.class, () -> t.home().createConsumer(t.queue(), "AMQSize > 1")).getMessage(), "AMQSize");
        Steps.checkUsable(t, t.connectionOf(t.home()));
    }
}
