import { expect, test } from 'vitest';
import { expectMarkedPlaces, indexOf, SPRING } from './links-support.ts';

test('listeners, repeated and composed, and their replies', () =>
  expectMarkedPlaces({
    'Listeners.java': `class Listeners {
      @JmsListener(destination = "orders") // => listens queue orders
      @SendTo("confirmations") // => sends queue confirmations
      String a(String order) { return order; }
      @JmsListeners({
        @JmsListener(destination = "b1"), // => listens queue b1
        @JmsListener(destination = "b2, topic://b3?consumer.prefetchSize=1") }) // => listens queue b2; listens topic b3
      void b(String text) {}
      @org.springframework.jms.annotation.JmsListener( // => listens unknown c
        containerFactory = "fromALibrary",
        destination = "c")
      void c(String text) {}
      @Audited // => listens queue audit
      void d(String text) {}
      // @JmsListener(destination = "commented")
      String e = "@JmsListener(destination = \\"quoted\\")";
    }
    @JmsListener(destination = "audit") @interface Audited {}`,
  }));

test('look-alikes are not JMS', () =>
  expectMarkedPlaces({
    'Others.java': `${SPRING}
    import org.springframework.amqp.rabbit.core.RabbitTemplate;
    import org.apache.kafka.clients.producer.Producer;
    import org.apache.activemq.artemis.api.core.client.ClientSession;
    class Others {
      RabbitTemplate rabbit; SimpMessagingTemplate simp; KafkaTemplate<String, String> kafka; JavaMailSender mail;
      Producer<String, String> producer; ClientSession core; Sender own; RedisTemplate<String, List<String>> redis;
      @MockBean JmsTemplate mocked; JmsTemplate spied;
      @MessageMapping("/chat") @SendTo("/topic/chat") String a(String text) { return text; }
      @KafkaListener(topics = "in") @SendTo("out") String b(String text) { return text; }
      void c() {
        rabbit.convertAndSend("exchange", "x"); simp.convertAndSend("/topic/a", "x"); kafka.send("topic", "x");
        mail.send(message); producer.send(record); core.createConsumer("queue"); own.send("a", "b");
        redis.convertAndSend("channel", "x"); stream.from("jms:queue:a").to("jms:queue:b");
        mocked.convertAndSend("a", "x"); verify(spied).convertAndSend("a", "x");
      }
    }`,
    'own/MessageProducer.java': `package shop.jms; class MessageProducer { void send(String text) {} }`,
    'own/User.java': `package shop.jms; import jakarta.jms.*; class User { void a(MessageProducer p) { p.send("x"); } }`,
  }));

test("a template's overloads", () =>
  expectMarkedPlaces({
    'application.yml': 'spring.jms.template.default-destination: usual',
    'Sender.java': `${SPRING} class Sender {
      private final JmsTemplate jms; JmsMessagingTemplate messaging; MessagePostProcessor stamp;
      void all(Order order, Message request) {
        jms.convertAndSend("a", order); // => sends queue a
        jms.convertAndSend("b", order, m -> m); // => sends queue b
        jms.convertAndSend("text"); // => sends queue usual
        jms.convertAndSend("text", m -> m); // => sends queue usual
        jms.convertAndSend("text", this::stamp); // => sends queue usual
        jms.convertAndSend("text", stamp); // => sends queue usual
        jms.convertAndSend("text", new MessagePostProcessor() {}); // => sends queue usual
        this.jms
          .send("c", session -> session.createTextMessage("x")); // => sends queue c
        jms.send(session -> session.createTextMessage("x")); // => sends queue usual
        jms.send(request.getJMSReplyTo(), s -> null); // => sends unknown ?
        jms.receiveSelected("a = 1"); // => listens queue usual
        jms.receiveSelected("d", "a = 1"); // => listens queue d
        messaging.receiveAndConvert(String.class); // => listens queue usual
        messaging.convertSendAndReceive("e", order, String.class); // => sends queue e
        messaging.convertSendAndReceive(order, String.class); // => sends queue usual
        jms.browse("f", null);
        jms.execute(session -> session.createConsumer(session.createTopic("g"))); // => listens topic g
        context.getBean(JmsTemplate.class).convertAndSend("h", order); // => sends queue h
        var same = jms;
        same.convertAndSend("i", order); // => sends queue i
      }
    }`,
  }));

test('JmsClient', () =>
  expectMarkedPlaces({
    'Sender.java': `${SPRING} class Sender {
      JmsClient client;
      void all(ConnectionFactory factory) {
        client.destination("a")
          .withPriority(9)
          .send("x"); // => sends queue a
        client.destination("b").withReceiveTimeout(1).receive(String.class); // => listens queue b
        JmsClient.create(factory).destination("c").sendAndReceive(m); // => sends queue c
        var spec = client.destination("d");
        spec.send("x"); // => sends queue d
        other.destination("e").send("x");
      }
    }`,
  }));

test('the factory or the template tells a topic from a queue', () =>
  expectMarkedPlaces({
    'Config.java': `${SPRING} import org.apache.activemq.command.*; class Config {
      static final String TOPICS = "topics";
      @Bean(TOPICS) JmsListenerContainerFactory<?> one(DefaultJmsListenerContainerFactoryConfigurer configurer) {
        DefaultJmsListenerContainerFactory factory = new DefaultJmsListenerContainerFactory();
        configurer.configure(factory, connections);
        factory.setPubSubDomain(true);
        factory.setReplyPubSubDomain(false);
        return factory;
      }
      @Bean JmsListenerContainerFactory<?> overridden(DefaultJmsListenerContainerFactoryConfigurer configurer) {
        var factory = new DefaultJmsListenerContainerFactory();
        factory.setPubSubDomain(true);
        configurer.configure(factory, connections);
        return factory;
      }
      @Bean JmsListenerContainerFactory<?> helped() { return factory(Boolean.TRUE); }
      private DefaultJmsListenerContainerFactory factory(boolean topics) {
        var factory = new DefaultJmsListenerContainerFactory();
        factory.setPubSubDomain(topics);
        return factory;
      }
      @Bean @Primary JmsTemplate queues() { return new JmsTemplate(connections); }
      @Bean JmsTemplate publisher() {
        JmsTemplate template = new JmsTemplate(connections);
        template.setPubSubDomain(true);
        template.setDefaultDestinationName("news");
        return template;
      }
      @Bean Queue orders() { return new ActiveMQQueue("orders.in"); }
      @Bean Topic prices() { return new ActiveMQTopic("prices.eu"); }
      @Bean Topic rates() { return new ActiveMQTopic("rates.eu"); }
    }`,
    'Users.java': `${SPRING} @Service @RequiredArgsConstructor class Users {
      private final JmsTemplate usual;
      @Autowired @Qualifier("publisher") JmsTemplate other;
      private final Queue theOnlyQueue;
      @Autowired Topic rates;
      @Autowired Topic either;
      @Resource(name = "prices") Destination named;
      @JmsListener(destination = "a", containerFactory = Config.TOPICS) // => listens topic a
      @SendTo("reply") String a(String text) { return text; } // => sends queue reply
      @JmsListener(destination = "b", containerFactory = "overridden") void b() {} // => listens queue b
      @JmsListener(destination = "c", containerFactory = "helped") void c() {} // => listens topic c
      void send() {
        usual.convertAndSend("d", "x"); // => sends queue d
        other.convertAndSend("e", "x"); // => sends topic e
        other.convertAndSend("x"); // => sends topic news
        usual.convertAndSend(other.getDefaultDestinationName(), "x"); // => sends queue news
        return JmsResponse.forTopic("x", "f"); // => sends topic f
        other.convertAndSend(theOnlyQueue, "x"); // => sends queue orders.in
        usual.convertAndSend(rates, "x"); // => sends topic rates.eu
        usual.convertAndSend(either, "x"); // => sends topic ?
        usual.convertAndSend(named, "x"); // => sends topic prices.eu
      }
    }`,
  }));

test('pub-sub-domain, and a shared template that one method changes', () =>
  expectMarkedPlaces({
    'application.properties': 'spring.jms.pub-sub-domain=true',
    'A.java': `${SPRING} class A {
      @Autowired JmsTemplate jms;
      @JmsListener(destination = "a") void a() { jms.convertAndSend("b", "x"); } // => listens topic a; sends topic b
    }`,
    'B.java': `${SPRING} class B {
      @Autowired JmsTemplate jms;
      void a() { jms.setPubSubDomain(false); jms.convertAndSend("a", "x"); } // => sends queue a
      void b() { jms.convertAndSend("b", "x"); } // => sends unknown b
    }`,
  }));

test('programmatic endpoints, containers and Spring Integration', () =>
  expectMarkedPlaces({
    'Config.java': `${SPRING} import org.springframework.jms.listener.*; class Config {
      void register(JmsListenerEndpointRegistrar registrar) {
        for (String name : List.of("a", "b")) {
          SimpleJmsListenerEndpoint endpoint = new SimpleJmsListenerEndpoint();
          endpoint.setDestination(name); // => listens queue a; listens queue b
          registrar.registerEndpoint(endpoint);
        }
        trip.setDestination("Paris");
      }
      @Bean DefaultMessageListenerContainer container() {
        var container = new DefaultMessageListenerContainer();
        container.setDestinationName("c"); // => listens topic c
        container.setPubSubDomain(true);
        return container;
      }
      @Bean IntegrationFlow flow() {
        return IntegrationFlow.from(Jms.messageDrivenChannelAdapter(factory).destination("d")) // => listens queue d
          .handle(Jms.outboundGateway(factory).requestDestination("e") // => sends queue e
            .replyDestination("f")).get(); // => listens queue f
      }
    }`,
  }));

test('Spring XML', () =>
  expectMarkedPlaces({
    'jms.properties': 'audit=audit.log',
    'context.xml': `<?xml version="1.0"?>
    <beans xmlns="http://www.springframework.org/schema/beans" xmlns:j="http://www.springframework.org/schema/jms"
        xmlns:p="http://www.springframework.org/schema/p" xmlns:amq="http://activemq.apache.org/schema/core"
        xmlns:rabbit="http://www.springframework.org/schema/rabbit" xmlns:context="urn:context"
        xmlns:i="http://www.springframework.org/schema/integration/jms">
      <!-- 😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀 <j:listener destination="commented"/> -->
      <context:property-placeholder location="classpath:jms.properties"/>
      <amq:topic id="prices" physicalName="prices.eu"/>
      <bean id="audit" class="org.apache.activemq.command.ActiveMQQueue"><constructor-arg><value>#{audit}</value></constructor-arg></bean>
      <bean id="template" class="org.springframework.jms.core.JmsTemplate" p:defaultDestination-ref="audit"/>
      <bean class="shop.Sender"><property name="jms" ref="template"/><property name="target" ref="prices"/></bean>
      <bean class="org.springframework.jms.listener.DefaultMessageListenerContainer"> <!-- => listens topic prices.eu -->
        <property name="destination" ref="prices"/>
      </bean>
      <j:listener-container destination-type="durableTopic">
        <j:listener destination="news" ref="x" response-destination="read"/> <!-- => listens topic news; sends topic read -->
      </j:listener-container>
      <rabbit:listener-container><rabbit:listener queues="rabbit" destination="rabbit"/></rabbit:listener-container>
      <i:outbound-channel-adapter destination-name="out"/> <!-- => sends queue out -->
      <i:message-driven-channel-adapter destination="audit"/> <!-- => listens queue audit.log -->
    </beans>`,
    'Sender.java': `package shop; ${SPRING} class Sender {
      private JmsTemplate jms; private Destination target;
      public void setJms(JmsTemplate jms) { this.jms = jms; }
      public void setTarget(Destination target) { this.target = target; }
      void send() {
        jms.convertAndSend("x"); // => sends queue audit.log
        jms.convertAndSend(target, "x"); // => sends topic prices.eu
      }
    }`,
  }));

test('a place says all that is known of it', () => {
  const index = indexOf({
    'billing/src/main/resources/application.yml': [
      'spring.application.name: invoices',
      'queue: orders',
      '---',
      'spring.config.activate.on-profile: prod',
      'queue: prod.orders',
    ].join('\n'),
    'billing/src/main/java/Outer.java': [
      'package shop;',
      'class Outer { static class Inner {',
      '  @JmsListener(destination = "#{queue}", selector = "eu = " + true, subscription = "s")',
      '  void on(@Header("id") String id, Message<List<Order>> orders) {',
      '    // A comment is not a statement.',
      '    save(orders);',
      '  }',
      '} }',
    ].join('\r\n'),
  });
  const file = 'billing/src/main/java/Outer.java';
  expect(index.places()).toEqual([
    {
      destination: 'orders',
      profiles: { prod: 'prod.orders' },
      role: 'listens',
      kind: 'queue',
      file,
      line: 3,
      expression: '"${queue}"',
      range: { start: { line: 3, column: 30 }, end: { line: 3, column: 40 } },
      className: 'shop.Outer$Inner',
      method: 'on',
      body: { file, line: 6 },
      selector: 'eu = true',
      subscription: 's',
      parameterType: 'Message<List<Order>>',
      module: 'billing',
      application: 'invoices',
    },
  ]);
});

test("a listener's body is found behind a container, an adapter and a consumer", () => {
  const index = indexOf({
    'Handler.java':
      'package shop; class Handler {\n void take(Order order) {\n save(); }\n void onMessage(Message m) {\n save(); } }',
    'Plain.java': `package shop; ${SPRING} class Plain { void a(Session s) {
      MessageConsumer one = s.createConsumer(q), two = s.createConsumer(q);
      two.setMessageListener(m -> {
        save(); });
      one.setMessageListener(new Handler()); } }`,
    'a.xml': `<beans xmlns:jms="http://www.springframework.org/schema/jms"><bean id="h" class="shop.Handler"/>
      <jms:listener-container><jms:listener destination="a" ref="h" method="take"/></jms:listener-container></beans>`,
  });
  expect(
    index.places().map(({ body, parameterType }) => [body.file.split('/').pop(), body.line, parameterType]),
  ).toEqual([
    ['Handler.java', 5, 'Message'],
    ['Plain.java', 4, undefined],
    ['Handler.java', 3, 'Order'],
  ]);
});

test('a durable subscription makes a factory listen on topics', () =>
  expectMarkedPlaces({
    'A.java': `${SPRING} class A {
      @Bean DefaultJmsListenerContainerFactory durable() {
        var factory = new DefaultJmsListenerContainerFactory();
        factory.setSubscriptionDurable(true);
        return factory;
      }
      @JmsListener(destination = "a", containerFactory = "durable") void a() {} // => listens topic a
    }`,
  }));

test('beans of several profiles give a name where they agree', () => {
  const config = (
    profile: string,
  ) => `${SPRING} import org.apache.activemq.command.*; @Profile("${profile}") class ${profile} {
    @Bean Queue queue() { return new ActiveMQQueue("same"); } @Bean Topic topic() { return new ActiveMQTopic("${profile}"); } }`;
  expectMarkedPlaces({
    'Dev.java': config('Dev'),
    'Prod.java': config('Prod'),
    'A.java': `${SPRING} class A {
      @Autowired JmsTemplate jms; @Autowired Queue queue; @Autowired Topic topic;
      void both() { send(queue); send(topic); }
      void send(Destination to) { jms.convertAndSend(to, "x"); } // => sends queue same; sends topic ?
    }`,
  });
});
