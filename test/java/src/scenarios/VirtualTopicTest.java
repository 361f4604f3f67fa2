package scenarios;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.List;
import org.apache.activemq.command.ActiveMQMessage;
import scenarios.support.*;

class VirtualTopicTest {
    @Deep
    void virtualTopicQueueKeepsWhatASelectorSkips(Run t) throws Exception {
        Queue billing = t.virtualQueue("billing");
        MessageConsumer picky = t.session(AUTO_ACKNOWLEDGE).createConsumer(billing, "n > 1");
        t.send(t.virtualTopic(), t.text("a", "n", 1), t.text("b", "n", 2));
        expect(picky, "b");
        t.expectLeft(billing, "a");
    }

    @Deep
    void virtualTopicInTransaction(Run t) throws Exception {
        List<Queue> queues = List.of(t.virtualQueue("billing"), t.virtualQueue("audit"));
        t.subscribeAndLeave(t.virtualTopic(), null);
        commitFourOfSix(t.session(SESSION_TRANSACTED), t.virtualTopic());
        for (Queue queue : queues) t.expectLeft(queue, series(0, 4));
        t.expectBacklog(t.virtualTopic(), null, series(0, 4));
    }

    @Deep
    void virtualTopicInXa(Run t) throws Exception {
        Queue billing = t.virtualQueue("billing");
        Branch branch = Branch.begin(t);
        send(branch.session, t.virtualTopic(), "m0");
        branch.endAndPrepare();
        t.expectLeft(billing);
        branch.resource.commit(branch.xid, false);
        t.expectLeft(billing, "m0");
    }

    @Deep
    void virtualTopicCopiesFailSeparately(Run t) throws Exception {
        Queue billing = t.virtualQueue("billing");
        Queue audit = t.virtualQueue("audit");
        t.send(t.virtualTopic(), t.marked("poison"));
        rejectOne(t.session(SESSION_TRANSACTED, NO_REDELIVERY), billing);
        expect(t.deadLetters(), "poison");
        deliveryCount(1, t.expectLeft(audit, "poison"));
    }

    @Deep
    void virtualTopicCopyNamesItsTopic(Run t) throws Exception {
        Queue billing = t.virtualQueue("billing");
        Message sent = t.text("m0");
        t.send(t.virtualTopic(), sent, NON_PERSISTENT, 4, 0);
        ActiveMQMessage copy = (ActiveMQMessage) t.expectLeft(billing, "m0").get(0);
        equal("origin", t.virtualTopic(), copy.getOriginalDestination());
        equal("JMSMessageID", sent.getJMSMessageID(), copy.getJMSMessageID());
        equal("mode", NON_PERSISTENT, copy.getJMSDeliveryMode());
    }

    @Deep
    void virtualTopicMatchesTheWholeName(Run t) throws Exception {
        MessageConsumer deep = t.consumer(t.home().createQueue("Consumer.a.VirtualTopic." + t.name + ".eu.fr"));
        MessageConsumer twoPartName =
                t.consumer(t.home().createQueue("Consumer.a.b.VirtualTopic." + t.name + ".eu.fr"));
        Queue shallow = t.virtualQueue("a");
        t.send(t.home().createTopic("VirtualTopic." + t.name + ".eu.fr"), "m0");
        expect(deep, "m0");
        expect(twoPartName);
        t.expectLeft(shallow);
    }

    @Deep
    void virtualTopicWildcardConsumer(Run t) throws Exception {
        MessageConsumer consumer = t.consumer(t.home().createQueue("Consumer.a.VirtualTopic." + t.name + ".>"));
        for (String name : List.of("eu", "us")) t.send(t.home().createTopic("VirtualTopic." + t.name + "." + name),
                name);
        expectInAnyOrder(consumer::receive, "eu", "us");
    }

    @Deep
    void virtualTopicInsideComposite(Run t) throws Exception {
        Queue billing = t.virtualQueue("billing");
        t.send(t.queue("a,topic://VirtualTopic." + t.name), "m0");
        t.expectLeft(t.queue("a"), "m0");
        t.expectLeft(billing, "m0");
    }

    @BeforeRestart
    void beforeVirtualTopicQueuesSurvive(Run t) throws Exception {
        Queue billing = t.virtualQueue("billing");
        t.virtualQueue("audit");
        t.send(t.virtualTopic(), "old");
        t.expectLeft(billing, "old");
    }

    @AfterRestart
    void afterVirtualTopicQueuesSurvive(Run t) throws Exception {
        t.send(t.virtualTopic(), "new");
        t.expectLeft(t.virtualQueue("billing"), "new");
        t.expectLeft(t.virtualQueue("audit"), "old", "new");
    }
}
