package scenarios;

import static scenarios.support.Checks.*;

import jakarta.jms.*;
import java.util.List;
import scenarios.support.*;

class MessageGroupTest {
    @Wide
    void messageGroupsStickAndMove(Run t) throws Exception {
        MessageConsumer first = t.consumer(t.queue());
        MessageConsumer second = t.consumer(t.queue());
        for (String text : List.of("a1", "b1", "b2", "a2", "a3", "b3")) t.send(t.queue(), grouped(t, text));
        List<Message> groupA = expect(first, "a1", "a2", "a3");
        expect(second, "b1", "b2", "b3");
        equal("a1 opens the group", true, groupA.get(0).getBooleanProperty("JMSXGroupFirstForConsumer"));
        equal("a2 opens the group", false, groupA.get(1).getBooleanProperty("JMSXGroupFirstForConsumer"));
        first.close();
        t.send(t.queue(), grouped(t, "a4"));
        equal("a4 opens the group", true, one(second, "a4").getBooleanProperty("JMSXGroupFirstForConsumer"));
    }

    /** A message whose group is the first letter of its text. */
    static Message grouped(Run t, String text) throws JMSException {
        return t.text(text, "JMSXGroupID", text.substring(0, 1));
    }
}
