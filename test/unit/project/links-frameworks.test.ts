import { test } from 'vitest';
import { expectMarkedPlaces } from './links-support.ts';

test('plain JMS 1.1 and 2', () =>
  expectMarkedPlaces({
    'jndi.properties': 'queue.MyQueue = physical\ntopic.topic/news = news',
    'Plain.java': `import javax.jms.*; class Plain {
      MessageProducer kept; @Inject JMSContext context;
      @Resource(lookup = "java:/jms/queue/orders") Queue orders;
      void start(Session session) { kept = session.createProducer(session.createTopic("a")); }
      void run(Connection connection, Context jndi, Message message, CompletionListener done) throws Exception {
        var session = connection.createSession();
        kept.send(message); // => sends topic a
        kept.send(message, done); // => sends topic a
        kept.send(message, 2, 4, 0); // => sends topic a
        MessageProducer anonymous = session.createProducer(null);
        anonymous.send(session.createQueue("b"), message); // => sends queue b
        anonymous.send(message.getJMSReplyTo(), message, 2, 4, 0); // => sends unknown ?
        try (MessageConsumer consumer = session.createConsumer((Queue) jndi.lookup("MyQueue"))) { // => listens queue physical
          consumer.receive();
        }
        session.createDurableSubscriber((Topic) jndi.lookup("topic/news"), "s"); // => listens topic news
        session.createConsumer((Destination) jndi.lookup("dynamicTopics/c")); // => listens topic c
        session.createConsumer(session.createTemporaryQueue()); // => listens queue ?
        Destination general = orders;
        session.createConsumer(general); // => listens queue java:/jms/queue/orders
        session.createBrowser(orders);
        context.createProducer().setPriority(1)
          .send(orders, "text"); // => sends queue java:/jms/queue/orders
        context.createSharedConsumer(context.createTopic("d"), "s"); // => listens topic d
        context.createProducer().send(context.createQueue("queue:///IBM.Q?targetClient=1"), "text"); // => sends queue IBM.Q
      }
      void old(TopicSession session, Message message) throws Exception {
        TopicPublisher publisher = session.createPublisher(session.createTopic("e"));
        publisher.publish(message); // => sends topic e
      }
    }`,
  }));

test('message-driven beans and JNDI names', () =>
  expectMarkedPlaces({
    'Beans.java': `import jakarta.jms.*;
    @JMSDestinationDefinition(name = "java:/topic/news", interfaceName = "jakarta.jms.Topic", destinationName = "News")
    @MessageDriven(activationConfig = { // => listens topic News
      @ActivationConfigProperty(propertyName = "destinationLookup", propertyValue = "topic/news") })
    class A implements MessageListener { public void onMessage(Message message) {} }
    @MessageDriven(activationConfig = { // => listens queue orders
      @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Queue"),
      @ActivationConfigProperty(propertyName = "destination", propertyValue = "orders") })
    class B implements MessageListener {}
    @MessageDriven(mappedName = "jms/Invoices") class C implements MessageListener {} // => listens queue invoices`,
    'Mail.java': `import jakarta.jms.*; @MessageDriven(activationConfig = @ActivationConfigProperty(propertyName = "topics", propertyValue = "a"))
      class Mail implements KafkaListener {}`,
    'shop-jms.xml': `<messaging-deployment><jms-queue name="invoices"><entry name="java:/jms/Invoices"/></jms-queue></messaging-deployment>`,
    'ejb-jar.xml': `<ejb-jar><message-driven> <!-- => listens unknown described -->
      <ejb-class>D</ejb-class><activation-config><activation-config-property>
      <activation-config-property-name>destination</activation-config-property-name>
      <activation-config-property-value>described</activation-config-property-value>
      </activation-config-property></activation-config></message-driven></ejb-jar>`,
  }));

test('Camel', () =>
  expectMarkedPlaces({
    'application.properties': 'in=orders\nuri=activemq:topic:{{in}}.done',
    'Routes.java': `import org.apache.camel.*; class Routes extends RouteBuilder {
      @Produce("jms:produced") ProducerTemplate template;
      @Bean JmsComponent wmq() { return new JmsComponent(); }
      @Consume("jms:topic:consumed") void on(String text) { // => listens topic consumed
        template.sendBody("jms:not a destination"); // => sends queue produced
        template.sendBody("jms:queue:a", text); // => sends queue a
      }
      public void configure() {
        errorHandler(deadLetterChannel("jms:dead")); // => sends queue dead
        from("jms:queue:{{in}}?concurrentConsumers=" + count()) // => listens queue orders
          .to("direct:a", "kafka:b", "wmq:b") // => sends queue b
          .to("{{uri}}") // => sends topic orders.done
          .to(ExchangePattern.InOut, "activemq://queue:c") // => sends queue c
          .toD("jms:queue:#{header.in}") // => sends queue ?
          .toF("jms:%s", "d") // => sends queue d
          .to(jms("topic:e").priority(1)) // => sends topic e
          .to(computed())
          .setHeader("CamelJmsDestinationName", header("x"))
          .to("jms:queue:dummy"); // => sends queue ?
      }
    }`,
    'other/src/main/java/Other.java': `class Other extends RouteBuilder { void configure() { from("wmq:camel"); } }`,
    'routes.xml': `<camelContext xmlns="http://camel.apache.org/schema/spring">
      <endpoint id="out" uri="jms:topic:out"/>
      <route>
        <from uri="activemq:{{in}}?selector=a%3D1&amp;x=1"/> <!-- => listens queue orders -->
        <choice><when><to uri="ref:out"/></when></choice> <!-- => sends topic out -->
        <to uri="file:out"/>
      </route>
    </camelContext>`,
  }));

test('Micronaut and Quarkus', () =>
  expectMarkedPlaces({
    'application.properties': [
      'name=prices',
      'mp.messaging.incoming.in.connector=smallrye-jms',
      'mp.messaging.incoming.in.destination=orders',
      'mp.messaging.outgoing.out.connector=smallrye-kafka',
    ].join('\n'),
    'Micronaut.java': `@JMSListener("factory") class A { @Topic("#{name}") void on(String text) {} } // => listens topic prices
      @JMSProducer("factory") interface B { @Queue("a") void send(String text); } // => sends queue a
      @RabbitListener class C { @Queue("rabbit") void on(String text) {} }`,
    'Quarkus.java': `import jakarta.jms.*; class Q {
      @ConfigProperty(name = "name") String name;
      @ConfigProperty(name = "other", defaultValue = "usual") String other;
      @Incoming("in") @Outgoing("out") String pass(String text) { return text; } // => listens queue orders
      void run(ConnectionFactory factory) {
        try (var context = factory.createContext()) {
          context.createProducer().send(context.createQueue(name), "x"); // => sends queue prices
          context.createConsumer(context.createQueue(other)); // => listens queue usual
        }
      }
    }`,
  }));

test('Kotlin', () =>
  expectMarkedPlaces({
    'application.yml': 'app: { in: orders, out: done }',
    'Names.kt': `package shop.names
      const val PREFIX = "shop"
      object Names { const val ORDERS = "$PREFIX.orders"; val COMPUTED get() = "#{PREFIX}.computed" }
      enum class Queues(val id: String) { IN("in"), OUT("out"); fun other() = 1 }
      @ConfigurationProperties("app") data class Props(val out: String, val missing: String = "usual")`,
    'Config.kt': `package shop
      import org.springframework.jms.config.*
      import org.springframework.jms.core.JmsTemplate
      @Configuration class Config {
        @Bean fun topics(factory: ConnectionFactory) = DefaultJmsListenerContainerFactory().apply { setPubSubDomain(true) }
        @Bean
        fun publisher(factory: ConnectionFactory): JmsTemplate {
          return JmsTemplate(factory).also {
            it.isPubSubDomain = true
            it.defaultDestinationName = "news"
          }
        }
        @Bean @Primary fun queues(factory: ConnectionFactory): JmsTemplate = JmsTemplate(factory)
      }`,
    'Service.kt': `@file:JvmName("Services")
      package shop
      import jakarta.jms.Session
      import shop.names.*
      import shop.names.Names.ORDERS as ALIAS
      import org.springframework.jms.core.JmsTemplate
      /* a /* nested */ comment: jms.convertAndSend("commented", x) */
      @Service
      class Service<T : Any> @Autowired constructor(
        private val jms: JmsTemplate,
        @Qualifier("publisher") private val publisher: JmsTemplate,
        @param:Value("\\#{app.out}") private val out: String,
        private val props: Props,
        private val callback: (String) -> Unit = {},
      ) : Base(), Other {
        @Value($$"#{app.in}")
        lateinit var late: String
        private val lazily by lazy { "lazy" }

        @JmsListener(destination = "\\#{app.in}") // => listens queue orders
        @SendTo(OWN) // => sends queue own
        fun a(order: Order) = order.id

        @JmsListeners(JmsListener(destination = Names.ORDERS, containerFactory = "topics")) // => listens topic shop.orders
        suspend fun <R> \`b with spaces\`(items: List<Map<String, R>>?) {
          val quote = '"'
          if (items!!.size < 2 && count > 1) return
          jms.convertAndSend(out, "#{items.map { "\\"$it}" }}") // => sends queue done
          jms.convertAndSend(late, x) { it.apply { jmsPriority = 1 } } // => sends queue orders
          publisher.convertAndSend("text") { it } // => sends topic news
          jms
            ?.send(ALIAS) { session -> session.createTextMessage("""raw "$x" """) } // => sends queue shop.orders
          items.forEach loop@{ (key, value) -> if (key == null) return@loop else jms.convertAndSend(lazily, value) } // => sends queue lazy
          with(jms) { convertAndSend(Names.COMPUTED, x) } // => sends queue shop.computed
          val name = when (x) { is Order, in 1..2 -> Queues.IN.id; else -> props.missing }
          try { jms.convertAndSend(name, x) } catch (e: Exception) { log(e) } // => sends queue in; sends queue usual
          jms.convertAndSend("orders.$region", x) // => sends queue ?
          forward(body = x, name = props.out)
        }

        private fun forward(name: String, body: Any) = jms.convertAndSend(name, body) // => sends queue done

        companion object { const val OWN = "own" }
      }
      fun Session.producerFor(name: String) = createProducer(createQueue(name))
      fun main() {
        connection.createSession().use { session ->
          session.producerFor("a").send(message) // => sends queue a
          session.createConsumer(session.createTopic(Service.OWN)) // => listens topic own
        }
      }`,
    'FromJava.java': `package shop; class FromJava { @JmsListener(destination = shop.names.Names.ORDERS) void a() {} } // => listens queue shop.orders`,
  }));
