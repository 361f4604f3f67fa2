package corpus;

import static jakarta.jms.Session.*;

import jakarta.jms.*;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Correct programs on the JMS API alone. */
class PlainJms extends Client {
    private static final int INDIVIDUAL_ACKNOWLEDGE = CORE ? 101 : 4;
    private static final Queue ORDERS = queue("orders");
    private static final Queue INVOICES = queue("invoices");
    private static final Topic PRICES = topic("prices");

    private MessageConsumer consumer(Destination destination) throws JMSException {
        return session(AUTO_ACKNOWLEDGE).createConsumer(destination);
    }

    public void autoAcknowledge() throws Exception {
        listen(consumer(ORDERS));
        awaitHandled(trickle(ORDERS, message -> {}));
    }

    public void dupsOkQueue() throws Exception {
        listen(session(DUPS_OK_ACKNOWLEDGE).createConsumer(ORDERS));
        awaitHandled(trickle(ORDERS, message -> {}));
    }

    public void dupsOkSubscriber() throws Exception {
        listen(session(DUPS_OK_ACKNOWLEDGE).createConsumer(PRICES));
        awaitHandled(trickle(PRICES, message -> {}));
    }

    public void dupsOkDurableSubscriber() throws Exception {
        url += CORE ? "?clientID=ticker" : "?jms.clientID=ticker";
        listen(session(DUPS_OK_ACKNOWLEDGE).createDurableSubscriber(PRICES, "prices"));
        url = url.split("\\?")[0];
        awaitHandled(trickle(PRICES, message -> {}));
    }

    public void clientAcknowledgeInBatches() throws Exception {
        listen(session(CLIENT_ACKNOWLEDGE).createConsumer(ORDERS), message -> {
            if (number(message) % 10 == 9) message.acknowledge();
        });
        awaitHandled(trickle(ORDERS, message -> {}));
    }

    public void clientAcknowledgeInOneLongBatch() throws Exception {
        listen(session(CLIENT_ACKNOWLEDGE).createConsumer(ORDERS), message -> {
            if (number(message) == 19) message.acknowledge();
        });
        awaitHandled(trickle(ORDERS, message -> {}));
    }

    public void individualAcknowledgeOutOfOrder() throws Exception {
        send(ORDERS, 6);
        MessageConsumer consumer = session(INDIVIDUAL_ACKNOWLEDGE).createConsumer(ORDERS);
        List<Message> received = new ArrayList<>();
        while (received.size() < 6) received.add(0, receive(consumer));
        for (Message message : received) {
            Thread.sleep(SLOW_MS / 6);
            message.acknowledge();
        }
    }

    @Only("classic")
    public void optimizeAcknowledge() throws Exception {
        url += "?jms.optimizeAcknowledge=true";
        listen(consumer(ORDERS));
        send(ORDERS, 20);
        awaitHandled(20);
    }

    @Only("classic")
    public void optimizeAcknowledgeWithASecondConsumer() throws Exception {
        optimizeAcknowledge();
        listen(consumer(ORDERS));
    }

    public void transactedInBatches() throws Exception {
        Session session = session(SESSION_TRANSACTED);
        MessageProducer invoices = session.createProducer(INVOICES);
        listen(consumer(INVOICES));
        listen(session.createConsumer(ORDERS), message -> {
            invoices.send(session.createTextMessage("invoice"));
            if (number(message) == 19) session.commit();
        });
        awaitHandled(2 * trickle(ORDERS, message -> {}));
    }

    public void rollbackOnce() throws Exception {
        Session session = session(SESSION_TRANSACTED);
        MessageProducer invoices = session.createProducer(INVOICES);
        listen(consumer(INVOICES));
        listen(session.createConsumer(ORDERS), message -> {
            invoices.send(session.createTextMessage("invoice " + number(message)));
            if (number(message) == 0 && !message.getJMSRedelivered()) session.rollback();
            else session.commit();
        });
        send(ORDERS, 3);
        awaitHandled(4 + 3);
    }

    public void recoverOnce() throws Exception {
        send(ORDERS, 1);
        Session session = session(CLIENT_ACKNOWLEDGE);
        MessageConsumer consumer = session.createConsumer(ORDERS);
        receive(consumer);
        session.recover();
        receive(consumer).acknowledge();
    }

    /** Equal heartbeats go out around a rollback that has nothing to do with them. */
    public void heartbeatsBesideARollback() throws Exception {
        Queue heartbeats = queue("heartbeats");
        listen(consumer(heartbeats));
        Session transacted = session(SESSION_TRANSACTED);
        listen(transacted.createConsumer(ORDERS), message -> {
            Thread.sleep(1_000);
            if (message.getJMSRedelivered()) transacted.commit();
            else transacted.rollback();
        });
        Session session = session(AUTO_ACKNOWLEDGE);
        MessageProducer producer = session.createProducer(heartbeats);
        for (int i = 0; i < 12; i++) {
            if (i == 3) send(ORDERS, 1);
            producer.send(session.createTextMessage("alive"));
            Thread.sleep(700);
        }
        awaitHandled(12 + 2);
    }

    public void slowAutoAcknowledgeListener() throws Exception {
        listen(consumer(ORDERS), Client::slowOnFirst);
        send(ORDERS, 5);
        awaitHandled(5);
    }

    public void slowClientAcknowledgeListener() throws Exception {
        listen(session(CLIENT_ACKNOWLEDGE).createConsumer(ORDERS), message -> {
            slowOnFirst(message);
            message.acknowledge();
        });
        send(ORDERS, 5);
        awaitHandled(5);
    }

    public void slowTransactedListener() throws Exception {
        Session session = session(SESSION_TRANSACTED);
        listen(session.createConsumer(ORDERS), message -> {
            slowOnFirst(message);
            session.commit();
        });
        send(ORDERS, 5);
        awaitHandled(5);
    }

    public void slowTransactedListenerThatSendsFirst() throws Exception {
        Session session = session(SESSION_TRANSACTED);
        MessageProducer invoices = session.createProducer(INVOICES);
        listen(consumer(INVOICES));
        listen(session.createConsumer(ORDERS), message -> {
            invoices.send(session.createTextMessage("invoice " + number(message)));
            slowOnFirst(message);
            session.commit();
        });
        send(ORDERS, 2);
        awaitHandled(4);
    }

    public void slowSubscriber() throws Exception {
        listen(consumer(PRICES), Client::slowOnFirst);
        send(PRICES, 5);
        awaitHandled(5);
    }

    public void slowWorkersWithAPrefetchOfOne() throws Exception {
        url += CORE ? "?consumerWindowSize=0" : "?jms.prefetchPolicy.queuePrefetch=1";
        for (int i = 0; i < 2; i++) listen(consumer(ORDERS), Client::slowOnFirst);
        send(ORDERS, 8);
        awaitHandled(8);
    }

    public void slowWorkerWithoutPrefetch() throws Exception {
        url += CORE ? "?consumerWindowSize=0" : "?jms.prefetchPolicy.queuePrefetch=0";
        send(ORDERS, 3);
        MessageConsumer consumer = consumer(ORDERS);
        for (int i = 0; i < 3; i++) slowOnFirst(receive(consumer));
    }

    /** The active consumer is always behind, and the other stands by. */
    @Only("classic")
    public void exclusiveConsumerWithAStandby() throws Exception {
        Queue exclusive = queue("orders?consumer.exclusive=true");
        for (int i = 0; i < 2; i++) listen(consumer(exclusive), message -> Thread.sleep(SLOW_MS / 20));
        send(ORDERS, 20);
        awaitHandled(20);
    }

    public void preferredConsumerWithAStandby() throws Exception {
        listen(consumer(queue(CORE ? "orders?consumer-priority=10" : "orders?consumer.priority=10")));
        listen(consumer(ORDERS));
        awaitHandled(trickle(ORDERS, message -> {}));
    }

    /** Two groups keep two consumers busy, and the third has none. */
    public void messageGroups() throws Exception {
        for (int i = 0; i < 3; i++) listen(consumer(ORDERS), message -> Thread.sleep(SLOW_MS / 10));
        send(ORDERS, 20, 0, message -> message.setStringProperty("JMSXGroupID", "customer-" + number(message) % 2));
        awaitHandled(20);
    }

    /** One consumer is behind, one keeps up, and nothing ever comes for the third. */
    public void selectorsThatShareAQueue() throws Exception {
        listen(session(AUTO_ACKNOWLEDGE).createConsumer(ORDERS, "region = 'eu'"), message -> Thread.sleep(SLOW_MS / 10));
        listen(session(AUTO_ACKNOWLEDGE).createConsumer(ORDERS, "region = 'us'"));
        listen(session(AUTO_ACKNOWLEDGE).createConsumer(ORDERS, "region = 'asia'"));
        send(ORDERS, 20, 0, message -> message.setStringProperty("region", number(message) % 2 == 0 ? "eu" : "us"));
        awaitHandled(20);
    }

    private void answerRequests() throws JMSException {
        Session session = session(AUTO_ACKNOWLEDGE);
        MessageProducer replies = session.createProducer(null);
        listen(session.createConsumer(ORDERS), request -> {
            Message reply = session.createTextMessage("done");
            reply.setJMSCorrelationID(request.getJMSMessageID());
            replies.send(request.getJMSReplyTo(), reply);
            // The requester has its reply, and may be gone, before the request is acknowledged.
            Thread.sleep(300);
        });
    }

    public void requestWithATemporaryQueue() throws Exception {
        answerRequests();
        for (int i = 0; i < 5; i++) {
            try (Connection connection = factory().createConnection()) {
                connection.start();
                Session session = connection.createSession(false, AUTO_ACKNOWLEDGE);
                Message request = session.createTextMessage("request");
                request.setJMSReplyTo(session.createTemporaryQueue());
                session.createProducer(ORDERS).send(request);
                receive(session.createConsumer(request.getJMSReplyTo()));
            }
        }
    }

    public void requestWithASharedReplyQueue() throws Exception {
        answerRequests();
        Session session = session(AUTO_ACKNOWLEDGE);
        Queue replies = session.createQueue("replies");
        List<Message> requests = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            Message request = session.createTextMessage("request");
            request.setJMSReplyTo(replies);
            session.createProducer(ORDERS).send(request);
            requests.add(0, request);
        }
        for (Message request : requests) {
            String selector = "JMSCorrelationID = '" + request.getJMSMessageID() + "'";
            try (MessageConsumer consumer = session.createConsumer(replies, selector)) {
                receive(consumer);
            }
        }
    }

    /** Each connection prefetches the whole queue, takes one message and returns the others. */
    public void connectionPerMessage() throws Exception {
        for (int i = 0; i < 12; i++) send(ORDERS, 1);
        for (int i = 0; i < 12; i++) {
            try (Connection connection = factory().createConnection()) {
                connection.start();
                receive(connection.createSession(false, AUTO_ACKNOWLEDGE).createConsumer(ORDERS));
                Thread.sleep(SLOW_MS / 12);
            }
        }
    }

    public void connectionStartedAfterSetUp() throws Exception {
        send(ORDERS, 3);
        Connection connection = closeAtEnd(factory().createConnection());
        listen(connection.createSession(false, AUTO_ACKNOWLEDGE).createConsumer(ORDERS));
        Thread.sleep(3_000);
        connection.start();
        awaitHandled(3);
    }

    public void consumerThatComesLater() throws Exception {
        send(ORDERS, 3);
        Session session = session(AUTO_ACKNOWLEDGE);
        check(Collections.list(session.createBrowser(ORDERS).getEnumeration()).size() == 3, "The browser missed some");
        Thread.sleep(SLOW_MS);
        listen(session.createConsumer(ORDERS));
        awaitHandled(3);
    }

    public void durableSubscriberThatIsAway() throws Exception {
        Connection connection = closeAtEnd(factory().createConnection());
        connection.setClientID("ticker");
        connection.start();
        Session session = connection.createSession(false, AUTO_ACKNOWLEDGE);
        session.createDurableSubscriber(PRICES, "prices").close();
        int count = trickle(PRICES, message -> {});
        listen(session.createDurableSubscriber(PRICES, "prices"));
        awaitHandled(count);
    }

    /** Each queue that fills has a consumer to come, and each idle consumer means the queue that it names. */
    public void queuesWithSimilarNames() throws Exception {
        List<String> idle = List.of("orders.eu", "shard-1", "invoices.in", "payments.v1");
        List<String> filling = List.of("orders.us", "shard-2", "invoices.out", "payments.v2");
        for (String name : idle) listen(consumer(queue(name)));
        for (String name : filling) send(queue(name), 3);
        Thread.sleep(SLOW_MS);
        for (String name : filling) listen(consumer(queue(name)));
        awaitHandled(12);
    }

    public void listenerThatForwardsToASimilarName() throws Exception {
        Session session = session(AUTO_ACKNOWLEDGE);
        MessageProducer orders = session.createProducer(ORDERS);
        Queue order = session.createQueue("order");
        listen(session.createConsumer(order), orders::send);
        send(order, 2);
        awaitHandled(2);
    }

    public void replyToThatNobodyUses() throws Exception {
        listen(consumer(ORDERS), message -> Thread.sleep(1_000));
        try (Connection connection = factory().createConnection()) {
            Session session = connection.createSession(false, AUTO_ACKNOWLEDGE);
            Message message = session.createTextMessage("tea");
            message.setJMSReplyTo(session.createTemporaryQueue());
            session.createProducer(ORDERS).send(message);
        }
        awaitHandled(1);
    }

    public void subscribersWithDifferentSelectors() throws Exception {
        Session session = session(AUTO_ACKNOWLEDGE);
        listen(session.createConsumer(PRICES, "number < 3"));
        listen(session.createConsumer(PRICES, "number >= 2"));
        send(PRICES, 5);
        awaitHandled(6);
    }

    @Only("core")
    public void sharedSubscriptions() throws Exception {
        Connection connection = closeAtEnd(factory().createConnection());
        connection.start();
        for (int i = 0; i < 2; i++) {
            listen(connection.createSession().createSharedConsumer(PRICES, "ticker"));
            listen(connection.createSession().createSharedDurableConsumer(PRICES, "archive"));
        }
        awaitHandled(2 * trickle(PRICES, message -> {}));
    }

    @Only("core")
    public void deliveryDelay() throws Exception {
        listen(consumer(ORDERS));
        Session session = session(AUTO_ACKNOWLEDGE);
        MessageProducer producer = session.createProducer(ORDERS);
        producer.setDeliveryDelay(500);
        producer.send(session.createTextMessage("later"));
        awaitHandled(1);
    }

    @Only("core")
    public void selectorBehindABacklog() throws Exception {
        send(ORDERS, 250);
        receive(session(AUTO_ACKNOWLEDGE).createConsumer(ORDERS, "number = 249"));
        listen(consumer(ORDERS));
        awaitHandled(249);
    }

    @Only("core")
    public void lastValuesAndDuplicateIds() throws Exception {
        send(queue("quotes?last-value=true"), 5, 0, message -> message.setStringProperty("_AMQ_LVQ_NAME", "tea"));
        send(ORDERS, 3, 0, message -> message.setStringProperty("_AMQ_DUPL_ID", "order-1"));
        listen(consumer(queue("quotes")));
        listen(consumer(ORDERS));
        awaitHandled(2);
    }

    @Only("classic")
    public void virtualTopic() throws Exception {
        for (String name : List.of("billing", "billing", "audit")) {
            listen(consumer(queue("Consumer." + name + ".VirtualTopic.Orders.Placed")));
        }
        send(topic("VirtualTopic.Orders.Placed"), 4);
        awaitHandled(8);
    }

    @Only("classic")
    public void wildcardAndCompositeDestinations() throws Exception {
        listen(consumer(queue("orders.*")));
        listen(consumer(topic("prices.>")));
        send(queue("orders.eu,orders.us,topic://prices.tea"), 3);
        awaitHandled(9);
    }
}
