package scenarios;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;
import static scenarios.support.Checks.*;
import static scenarios.support.Messages.*;

import jakarta.jms.*;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import scenarios.support.*;

class MessageTest {
    @Core
    void bodyText(Run t) throws Exception {
        for (String text : new String[] {"plain", "\u6d88\u606f\u4f53", "", null}) {
            equal("text", text, text(t.roundTrip(t.text(text))));
        }
    }

    @Core
    void bodyBytes(Run t) throws Exception {
        byte[] payload = randomBytes(1000);
        equal("bytes", payload, bytes(t.roundTrip(t.bytes(payload))));
    }

    @Core
    void bodyMap(Run t) throws Exception {
        Map<String, Object> entries = new HashMap<>(TYPED_VALUES);
        entries.put("aChar", '\u961f');
        entries.put("someBytes", new byte[] {0, -1, 127});
        MapMessage sent = t.home().createMapMessage();
        for (var entry : entries.entrySet()) sent.setObject(entry.getKey(), entry.getValue());
        MapMessage got = (MapMessage) t.roundTrip(sent);
        equal("names", entries.keySet(), new HashSet<>(listOf(got.getMapNames())));
        for (var entry : entries.entrySet()) equal(entry.getKey(), entry.getValue(), got.getObject(entry.getKey()));
    }

    @Core
    void bodyStream(Run t) throws Exception {
        StreamMessage sent = t.home().createStreamMessage();
        for (Object value : TYPED_VALUES.values()) sent.writeObject(value);
        StreamMessage got = (StreamMessage) t.roundTrip(sent);
        for (Object value : TYPED_VALUES.values()) equal("element", value, got.readObject());
        fails(MessageEOFException.class, got::readObject);
    }

    @Core
    void bodyObject(Run t) throws Exception {
        ArrayList<Object> payload = new ArrayList<>(List.of("order", 42L, true));
        ObjectMessage got = (ObjectMessage) t.roundTrip(t.home().createObjectMessage(payload));
        equal("object", payload, got.getObject());
    }

    @Core
    void headersAllTen(Run t) throws Exception {
        Message sent = t.text("m0");
        sent.setJMSCorrelationID("correlation-7");
        sent.setJMSReplyTo(t.topic("replies"));
        sent.setJMSType("invoice");
        t.send(t.queue(), sent, NON_PERSISTENT, 7, 60_000);
        Message got = next(t.consumer(t.queue()));
        equal("JMSDestination", t.queue(), got.getJMSDestination());
        equal("JMSDeliveryMode", NON_PERSISTENT, got.getJMSDeliveryMode());
        equal("JMSTimestamp", sent.getJMSTimestamp(), got.getJMSTimestamp());
        equal("JMSExpiration", sent.getJMSTimestamp() + 60_000, got.getJMSExpiration());
        equal("JMSPriority", 7, got.getJMSPriority());
        equal("JMSMessageID", sent.getJMSMessageID(), got.getJMSMessageID());
        equal("JMSReplyTo", t.topic("replies"), got.getJMSReplyTo());
        equal("JMSCorrelationID", "correlation-7", got.getJMSCorrelationID());
        equal("JMSRedelivered", false, got.getJMSRedelivered());
        equal("JMSType", "invoice", got.getJMSType());
    }

    @Core
    void headersDefaults(Run t) throws Exception {
        Message got = t.roundTrip(t.home().createMessage());
        equal("JMSDeliveryMode", PERSISTENT, got.getJMSDeliveryMode());
        equal("JMSPriority", 4, got.getJMSPriority());
        equal("JMSExpiration", 0L, got.getJMSExpiration());
        equal("JMSReplyTo", null, got.getJMSReplyTo());
        equal("JMSCorrelationID", null, got.getJMSCorrelationID());
        equal("JMSType", null, got.getJMSType());
        // A JMS 2 client adds the delivery count by itself.
        boolean jms2 = t.connect().getMetaData().getJMSMajorVersion() >= 2;
        equal("properties", jms2 ? List.of("JMSXDeliveryCount") : List.of(), listOf(got.getPropertyNames()));
    }

    @Core
    void propertiesKeepTheirTypes(Run t) throws Exception {
        checkTypedProperties(t.roundTrip(withTypedProperties(t.text("m0"))));
    }
}
