package scenarios;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static scenarios.support.Checks.*;
import static scenarios.support.Messages.*;

import jakarta.jms.*;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import scenarios.support.*;

class SelectorTest {
    @Core
    void selectorOnQueue(Run t) throws Exception {
        t.send(t.queue(), t.text("a", "size", 1), t.text("b", "size", 5), t.text("c"), t.text("d", "size", 9));
        Session session = t.session(AUTO_ACKNOWLEDGE);
        expect(session.createConsumer(t.queue(), "size > 4"), "b", "d");
        t.disconnect(session);
        t.expectLeft(t.queue(), "a", "c");
    }

    @Core
    void selectorOnTopic(Run t) throws Exception {
        MessageConsumer red = t.session(AUTO_ACKNOWLEDGE).createConsumer(t.topic(), "colour = 'red'");
        MessageConsumer all = t.consumer(t.topic());
        t.send(t.topic(), t.text("a", "colour", "red"), t.text("b", "colour", "blue"));
        expect(red, "a");
        expect(all, "a", "b");
    }

    @Wide
    void selectorInvalidRefused(Run t) throws Exception {
        for (String selector : List.of("n =", "(n = 1", "n = 'open", "n IN ()", "n LIKE 3", "1 + 2")) {
            fails(InvalidSelectorException.class, () -> t.home().createConsumer(t.queue(), selector));
        }
        t.roundTrip(t.text("still usable"));
    }

    @Wide
    void selectorThreeValuedLogic(Run t) throws Exception {
        checkSelectors(t, t.text("m0", "n", 1),
            List.of("absent IS NULL", "n IS NOT NULL", "absent = 1 OR n = 1", "NOT (absent > 1 AND n = 2)"),
            List.of("absent = 1", "absent > 1", "NOT (absent > 1)", "NOT (absent = 1)", "absent <> 1",
                    "absent = 1 AND n = 1", "NOT (absent > 1 OR n = 2)", "absent + 1 > 0",
                    "absent", "NOT absent", "absent IN ('a')", "absent NOT IN ('a')",
                    "absent LIKE '%'", "absent NOT LIKE 'a'", "absent NOT BETWEEN 1 AND 2"));
    }

    @Wide
    void selectorLike(Run t) throws Exception {
        checkSelectors(t, t.text("m0", "s", "50%_o.k"),
            List.of("s LIKE '50%'", "s LIKE '_0%k'", "s LIKE '50!%!_%' ESCAPE '!'",
                    "s NOT LIKE '6%'", "s LIKE '%o.k%'"),
            List.of("s LIKE '50'", "s LIKE '5!%%' ESCAPE '!'", "s LIKE '%O.K'", "s LIKE '5.%'", "s LIKE '%k_'"));
    }

    @Wide
    void selectorBetweenAndIn(Run t) throws Exception {
        Message message = t.text("m0", "n", 5);
        message.setStringProperty("s", "it's");
        checkSelectors(t, message,
                List.of("n BETWEEN 5 AND 6", "n BETWEEN 4.5 AND 5", "n NOT BETWEEN 6 AND 9",
                        "s IN ('x', 'it''s')", "s NOT IN ('x')"),
                List.of("n BETWEEN 6 AND 4", "n NOT BETWEEN 5 AND 5", "s IN ('IT''S')", "n IN ('5')"));
    }

    @Wide
    void selectorArithmetic(Run t) throws Exception {
        checkSelectors(t, t.text("m0", "n", 7),
            // Unlike Java, dividing two integers does not truncate.
            List.of("n + 1 * 2 = 9", "(n + 1) * 2 = 16", "-n = -7", "n - 2 - 1 = 4", "n / 2 = 3.5", "n % 4 = 3",
                    "n = 7.0", "n = 0x7", "n + 1 = 010", "n < 1e1", "n = 7L"),
            List.of("n / 2 = 3", "n * 2 < 14", "n <> 7"));
    }

    @Wide
    void selectorTypes(Run t) throws Exception {
        checkSelectors(t, withTypedProperties(t.text("m0")),
            List.of("aBoolean", "aBoolean = TRUE", "aByte = -7", "aByte > aShort", "aDouble < anInt",
                    "aLong = 9223372036854775806", "aString = '42'", "aByte < 0 and not aBoolean = false"),
            List.of("aLong = 9223372036854775807", "aString = 42", "aString > 1", "aByte = '-7'",
                    "aBoolean = 'true'", "ABYTE = -7", "aFloat = 0.1"));
    }

    @Wide
    void selectorOnHeaders(Run t) throws Exception {
        Message message = t.text("m0", "JMSXGroupID", "g");
        message.setJMSType("invoice");
        message.setJMSCorrelationID("c7");
        checkSelectors(t, message,
                List.of("JMSType = 'invoice'", "JMSCorrelationID = 'c7'", "JMSPriority = 4", "JMSTimestamp > 0",
                        "JMSDeliveryMode = 'PERSISTENT'", "JMSMessageID LIKE 'ID:%'", "JMSXGroupID = 'g'",
                        "JMSXDeliveryCount = 1"),
                List.of("JMSDeliveryMode = 'NON_PERSISTENT'", "JMSPriority > 4", "JMSType IS NULL"));
    }

    @Wide
    void unicodeInSelector(Run t) throws Exception {
        checkSelectors(t, t.text("m0", "s", "\u961f\u5217\u00e9"),
            List.of("s = '\u961f\u5217\u00e9'", "s LIKE '\u961f%'", "s LIKE '___'"),
            List.of("s = '\u961f\u5217e'", "s LIKE '____'"));
    }

    /** Publishes the message once to one subscriber per selector and reports every wrong verdict. */
    static void checkSelectors(Run t, Message message, List<String> matching, List<String> others) throws Exception {
        Session session = t.session(AUTO_ACKNOWLEDGE);
        Set<String> matched = ConcurrentHashMap.newKeySet();
        List<String> all = new ArrayList<>(matching);
        all.addAll(others);
        for (String selector : all) {
            session.createConsumer(t.topic(), selector).setMessageListener(ignored -> matched.add(selector));
        }
        t.send(t.topic(), message);
        within(WAIT_MS, () -> matched.containsAll(matching));
        Thread.sleep(QUIET_MS);
        all.removeIf(selector -> matched.contains(selector) == matching.contains(selector));
        equal("selectors with the wrong verdict", List.of(), all);
    }
}
