package scenarios;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.ArrayList;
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

    @Deep
    void newMessageGroupGoesToTheConsumerWithTheFewest(Run t) throws Exception {
        MessageConsumer first = t.consumer(t.queue());
        for (String text : List.of("a1", "b1", "c1")) t.send(t.queue(), grouped(t, text));
        take(first, "a1", "b1", "c1");
        MessageConsumer second = t.consumer(t.queue());
        for (String text : List.of("d1", "a2", "e1", "f1", "g1")) t.send(t.queue(), grouped(t, text));
        expect(second, "d1", "e1", "f1");
        expect(first, "a2", "g1");
    }

    @Deep
    void messageGroupsInRunsAreSharedEvenly(Run t) throws Exception {
        MessageConsumer first = t.consumer(t.queue());
        MessageConsumer second = t.consumer(t.queue());
        for (String text : "a1 a2 b1 b2 c1 c2 d1 d2".split(" ")) t.send(t.queue(), grouped(t, text));
        expect(first, "a1", "a2", "c1", "c2");
        expect(second, "b1", "b2", "d1", "d2");
    }

    @Deep
    void messageGroupClosesWithNegativeSequence(Run t) throws Exception {
        MessageConsumer consumer = t.consumer(t.queue());
        Message closing = grouped(t, "a2");
        closing.setIntProperty("JMSXGroupSeq", -1);
        t.send(t.queue(), grouped(t, "a1"), closing, grouped(t, "a3"), grouped(t, "a4"));
        List<Boolean> opens = new ArrayList<>();
        for (Message message : expect(consumer, "a1", "a2", "a3", "a4")) {
            opens.add(message.getBooleanProperty("JMSXGroupFirstForConsumer"));
        }
        equal("opens the group", List.of(true, false, true, false), opens);
    }

    @Deep
    void messageGroupWaitsForItsBusyOwner(Run t) throws Exception {
        MessageConsumer owner = t.consumer(t.queue(), prefetch(1));
        t.send(t.queue(), grouped(t, "a1"));
        counters(t, t.queue(), "inflightCount=1");
        MessageConsumer other = t.consumer(t.queue());
        t.send(t.queue(), grouped(t, "a2"), grouped(t, "b1"), t.text("plain"), grouped(t, "a3"));
        expect(other, "b1", "plain");
        expect(owner, "a1", "a2", "a3");
    }

    @Deep
    void messageGroupMovesWithItsUncommittedMessages(Run t) throws Exception {
        Session session = t.session(SESSION_TRANSACTED, FAST_REDELIVERY);
        MessageConsumer owner = session.createConsumer(t.queue());
        t.send(t.queue(), grouped(t, "a1"));
        take(owner, "a1");
        MessageConsumer heir = t.consumer(t.queue());
        t.send(t.queue(), grouped(t, "a2"), grouped(t, "a3"));
        session.rollback();
        take(owner, "a1");
        session.commit();
        take(owner, "a2");
        expect(heir);
        t.disconnect(session);
        expect(heir, "a2", "a3");
    }

    @Deep
    void messageGroupGoesToAMatchingSelector(Run t) throws Exception {
        MessageConsumer picky = t.session(AUTO_ACKNOWLEDGE).createConsumer(t.queue(), "JMSXGroupID = 'b'");
        t.send(t.queue(), grouped(t, "a1"), grouped(t, "b1"), grouped(t, "a2"));
        take(picky, "b1");
        MessageConsumer any = t.consumer(t.queue());
        t.send(t.queue(), grouped(t, "b2"), grouped(t, "b3"));
        expect(any, "a1", "a2");
        expect(picky, "b2", "b3");
    }

    @Deep
    void messageGroupBindsPullConsumers(Run t) throws Exception {
        MessageConsumer owner = t.consumer(t.queue(), prefetch(0));
        MessageConsumer other = t.consumer(t.queue(), prefetch(0));
        t.send(t.queue(), grouped(t, "a1"), grouped(t, "a2"), grouped(t, "b1"));
        take(owner, "a1");
        expect(other, "b1");
        expect(owner, "a2");
    }

    @Deep
    void messageGroupMeansNothingOnATopic(Run t) throws Exception {
        List<MessageConsumer> subscribers = List.of(t.consumer(t.topic()), t.consumer(t.topic()));
        t.send(t.topic(), grouped(t, "a1"), grouped(t, "a2"));
        for (MessageConsumer subscriber : subscribers) expect(subscriber, "a1", "a2");
    }

    @BeforeRestart
    void beforeMessageGroupSurvives(Run t) throws Exception {
        for (int i = 1; i <= 3; i++) {
            Message message = grouped(t, "a" + i);
            message.setIntProperty("JMSXGroupSeq", i);
            t.send(t.queue(), message);
        }
    }

    @AfterRestart
    void afterMessageGroupSurvives(Run t) throws Exception {
        MessageConsumer owner = t.consumer(t.queue(), prefetch(1));
        take(owner, "a1");
        expect(t.consumer(t.queue()));
        equal("JMSXGroupSeq", 3, expect(owner, "a2", "a3").get(1).getIntProperty("JMSXGroupSeq"));
    }

    /** A message whose group is the first letter of its text. */
    static Message grouped(Run t, String text) throws JMSException {
        return t.text(text, "JMSXGroupID", text.substring(0, 1));
    }
}
