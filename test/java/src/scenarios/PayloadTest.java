package scenarios;

import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.net.URI;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.activemq.ActiveMQSession;
import org.apache.activemq.BlobMessage;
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

    @Deep
    void compressedMessageSurvivesBeingRewritten(Run t) throws Exception {
        // The scheduler and the dead-letter queue each change its properties.
        String text = "caf\u00e9 ".repeat(10_000);
        Session session = t.session(AUTO_ACKNOWLEDGE, "jms.useCompression=true");
        Message message = withTypedProperties(session.createTextMessage(text));
        message.setStringProperty("scenario", t.name);
        message.setLongProperty("AMQ_SCHEDULED_DELAY", 100);
        session.createProducer(t.queue()).send(message);
        rejectOne(t.session(SESSION_TRANSACTED, NO_REDELIVERY), t.queue());
        checkTypedProperties(one(t.deadLetters(), text));
    }

    @Deep
    void nestedPropertiesSurviveSelectorAndDeadLetterQueue(Run t) throws Exception {
        Map<String, Object> nested = Map.of("list", List.of(1, 2L, true));
        Message message = t.marked("poison");
        message.setObjectProperty("nested", nested);
        t.send(t.queue(), message);
        rejectOne(t.session(SESSION_TRANSACTED, NO_REDELIVERY), t.queue());
        equal("nested", nested, one(t.deadLetters(), "poison").getObjectProperty("nested"));
    }

    @Deep
    void receivedMessageCanBeSentOn(Run t) throws Exception {
        Message got = t.roundTrip(withTypedProperties(t.text("m0")));
        t.send(t.queue("next"), got);
        Message again = t.expectLeft(t.queue("next"), "m0").get(0);
        checkTypedProperties(again);
        equal("JMSDestination", t.queue("next"), again.getJMSDestination());
    }

    @BeforeRestart
    void beforeCompressedAndExpiringSurvive(Run t) throws Exception {
        send(t.session(AUTO_ACKNOWLEDGE, "jms.useCompression=true"), t.queue(), AWKWARD_TEXT.repeat(1000));
        t.send(t.queue(), t.marked("stale"), PERSISTENT, 4, 1500);
        Thread.sleep(1500);
    }

    @AfterRestart
    void afterCompressedAndExpiringSurvive(Run t) throws Exception {
        t.expectLeft(t.queue(), AWKWARD_TEXT.repeat(1000));
        expect(t.deadLetters(), "stale");
    }

    @Deep
    void emptyBodiesKeepTheirType(Run t) throws Exception {
        Session session = t.home();
        for (Message empty : List.of(session.createMessage(), session.createTextMessage(), session.createBytesMessage(),
                session.createMapMessage(), session.createStreamMessage(), session.createObjectMessage())) {
            equal("type", empty.getClass(), t.roundTrip(empty).getClass());
        }
    }

    @Deep
    void blobMessageKeepsItsAddress(Run t) throws Exception {
        URL address = URI.create("file:/reports/2024.pdf").toURL();
        BlobMessage sent = ((ActiveMQSession) t.home()).createBlobMessage(address, false);
        equal("address", address.toString(), ((BlobMessage) t.roundTrip(sent)).getURL().toString());
    }
}
