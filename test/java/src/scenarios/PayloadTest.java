package scenarios;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static scenarios.support.Checks.*;
import static scenarios.support.Messages.*;

import jakarta.jms.*;
import java.nio.charset.StandardCharsets;
import java.util.List;
import scenarios.support.*;

class PayloadTest {
    @Wide
    void unicodeAndNulInTextAndHeaders(Run t) throws Exception {
        Message sent = t.text(AWKWARD_TEXT, "JMSXGroupID", AWKWARD_TEXT);
        sent.setJMSType(AWKWARD_TEXT);
        Message got = t.roundTrip(sent);
        equal("text", AWKWARD_TEXT, text(got));
        equal("JMSType", AWKWARD_TEXT, got.getJMSType());
        equal("JMSXGroupID", AWKWARD_TEXT, got.getStringProperty("JMSXGroupID"));
    }

    @Wide
    void unicodeAndNulInProperties(Run t) throws Exception {
        Message sent = t.text("m0", "\u540d", "caf\u00e9 \u961f\u5217");
        sent.setStringProperty("awkward", AWKWARD_TEXT);
        Message got = t.roundTrip(sent);
        equal("basic plane", "caf\u00e9 \u961f\u5217", got.getStringProperty("\u540d"));
        // The 5.17 client writes these values as modified UTF-8 but reads them as standard
        // UTF-8. Exactly this damage shows that the broker left the bytes alone.
        String damaged = "caf\u00e9 \u961f\u5217 a\ufffd\ufffdb \ufffd\ufffd \ufffd\ufffd";
        equal("awkward", damaged, got.getStringProperty("awkward"));
    }

    @Wide
    void longNullAndManyProperties(Run t) throws Exception {
        Message sent = t.text("m0", "long", "\u961f".repeat(40_000));
        sent.setStringProperty("nothing", null);
        for (int i = 0; i < 300; i++) sent.setIntProperty("p" + i, i);
        Message got = t.roundTrip(sent);
        equal("long", "\u961f".repeat(40_000), got.getStringProperty("long"));
        equal("null property exists", true, got.propertyExists("nothing"));
        for (int i = 0; i < 300; i++) equal("p" + i, i, got.getObjectProperty("p" + i));
    }

    @Wide
    void tenMegabyteBody(Run t) throws Exception {
        byte[] payload = randomBytes(10 << 20);
        equal("bytes", payload, bytes(t.roundTrip(t.bytes(payload))));
    }

    @Wide
    void compression(Run t) throws Exception {
        String text = "\u961f\u5217 caf\u00e9 ".repeat(10_000);
        byte[] payload = text.getBytes(StandardCharsets.UTF_8);
        Session session = t.session(AUTO_ACKNOWLEDGE, "jms.useCompression=true");
        BytesMessage binary = session.createBytesMessage();
        binary.writeBytes(payload);
        MapMessage map = session.createMapMessage();
        map.setString("text", text);
        MessageProducer producer = session.createProducer(t.queue());
        for (Message message : List.of(session.createTextMessage(text), binary, map)) producer.send(message);
        MessageConsumer consumer = t.consumer(t.queue());
        equal("text", text, text(next(consumer)));
        equal("bytes", payload, bytes(next(consumer)));
        equal("map entry", text, ((MapMessage) next(consumer)).getString("text"));
    }

    @Wide
    void timestampDisabled(Run t) throws Exception {
        MessageProducer producer = t.home().createProducer(t.queue());
        producer.setDisableMessageTimestamp(true);
        producer.send(t.text("m0"));
        equal("JMSTimestamp", 0L, next(t.consumer(t.queue())).getJMSTimestamp());
    }
}
