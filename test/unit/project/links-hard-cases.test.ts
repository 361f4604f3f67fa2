import { expect, test } from 'vitest';
import { readJava } from '../../../src/project/links/java.ts';
import { expectMarkedPlaces, indexOf, pathOf, SPRING } from './links-support.ts';

test('a method is parsed only if it is annotated, or has a word that is looked for', () => {
  const facts = readJava('A.java', 'class A { A() {} @Bean int a() {} /** B. */ @Override List<B> b(int c) {} }');
  expect(facts.classes[1].methods.map(({ name }) => name)).toEqual(['<init>', 'a']);
  expect([...facts.unparsedMethods].map(({ text }) => text.trim())).toEqual(['@Override List<B> b(int c) {}']);
});

test('what a place needs is found in methods that were not parsed at first', () =>
  expectMarkedPlaces({
    'A.java': `${SPRING} class A { JmsTemplate jms; Session session; String name; char brace() { return '{'; }
      void prepare() { name = prefix() + ".set"; }
      void configure() { jms.setPubSubDomain(true); }
      static <T> String prefix() throws A, b.C { return "a"; }
      void first() { pass("passed"); }
      void pass(String to) { jms.send(to, creator); } // => sends topic passed
      void go() { jms.send /* why */ (name, creator); } // => sends topic a.set
      static { if (a) {} else if (b) { new JmsTemplate().send("static", creator); } } // => sends queue static
      Object inner() { return new Object() { @JmsListener(destination = "in") void on() {} }; } // => listens queue in
      void broken() { int ( = ; }
      enum Kind { ONE; void go(Session s) { s.createConsumer(s.createQueue("enum")); } } } // => listens queue enum`,
  }));

test('a file without a word of JMS is read if its superclass or annotation has one', () => {
  const files = {
    'Orders.java': '@JmsListener(destination = "orders") @interface Orders {}',
    'On.java': '@JmsListener(destination = "") @interface On { String value(); }',
    'Base.java': 'class Base { JmsTemplate out; }',
    'A.java': `class A { @Orders void a() {} // => listens queue orders
      @On("given") void b() {} } // => listens queue given`,
    'B.java': 'class B extends Base { void b() { out.send("b", creator); } } // => sends queue b',
  };
  expectMarkedPlaces(files);
  const index = indexOf({ ...files, 'A.java': 'class A {}', 'Base.java': 'class Base {}' });
  expect(index.places()).toEqual([]);
  index.set(pathOf('A.java'), files['A.java']);
  expect(index.places()).toHaveLength(2);
  index.set(pathOf('Base.java'), files['Base.java']);
  expect(index.places()).toHaveLength(3);
});

test.each([
  ['on-profile: dev | test', 'own'],
  ['on-profile: [test, dev]', 'own'],
  ['on-profile: "!prod"', 'own'],
  ['on-profile: "!dev"', 'common'],
  ['on-profile: dev & cloud', 'common'],
  ['on-profile: dev & !(cloud | prod)', 'own'],
  ['on-profile: grouped', 'own'],
  ['on-cloud-platform: kubernetes', 'common'],
])('with the profile dev, a document with %s gives the %s name', (condition, name) =>
  expectMarkedPlaces({
    'application.yml': `spring.profiles: {active: dev, group.dev: grouped}\nq: common\n---\nspring.config.activate.${condition}\nq: own`,
    'A.java': `class A { @JmsListener(destination = "#{q}") void a() {} } // => listens queue ${name}`,
  }),
);

test("names from lists, settings beans, enums and Spring's expressions", () =>
  expectMarkedPlaces({
    'application.yml': 'app: {in-queue: in, list: [first, second]}',
    'Config.java': `@Configuration class Config { @Bean @ConfigurationProperties("app") App app() { return new App(); } }
      @Data class App { String inQueue; List<String> list; }
      @Component("names") class Constants { public final String out = "out"; }`,
    'A.java': `class A { JmsTemplate jms; @Autowired App app; enum Region { EU }
      @JmsListener(destination = "#{app.list[1]}") void a() {} // => listens queue second
      @JmsListener(destination = "##{@app.inQueue + '.a+b'}") void b() {} // => listens queue in.a+b
      @JmsListener(destination = "##{environment['app.in-queue']}") void c() {} // => listens queue in
      @JmsListener(destination = "##{@names.out}") void d() {} // => listens queue out
      void e() { jms.send(app.getList().get(0), creator); // => sends queue first
        jms.send(String.join(".", "a", "b"), creator); // => sends queue a.b
        jms.send("orders." + Region.EU, creator); // => sends queue orders.EU
        jms.send(System.getenv().getOrDefault("Q", "usual"), creator); } } // => sends queue usual`,
  }));

test('an initial value that is replaced is no name', () =>
  expectMarkedPlaces({
    'A.java': `@Data class Request { String queue = "initial"; }
      class A { JmsTemplate jms; static String name = ""; static { name = "set"; }
      void a(Request request) { jms.send(request.getQueue(), creator); // => sends queue ?
        jms.send(name, creator); } } // => sends queue set`,
  }));

test('a call through an interface passes its name only to the class that is behind it', () =>
  expectMarkedPlaces({
    'Senders.java': `interface Sender { void send(String to); }
      @Component("first") class One implements Sender { JmsTemplate jms;
        public void send(String to) { jms.send(to, creator); } } // => sends queue named; sends queue any
      @Component class Two implements Sender { JmsTemplate jms;
        public void send(String to) { jms.send(to, creator); } } // => sends queue qualified; sends queue made; sends queue any`,
    'A.java': `class A { Sender first; Sender second; A(@Qualifier("two") Sender given) { second = given; }
      void a(Sender some) { first.send("named"); second.send("qualified"); some.send("any");
        Sender own = new Two(); own.send("made"); } }`,
  }));

test('a caller is found although it inherits the field that it calls', () =>
  expectMarkedPlaces({
    'Sender.java': 'class Sender { JmsTemplate jms; void pass(String to) { jms.send(to, x); } } // => sends queue a',
    'Base.java': 'class Base { Sender sender; }',
    'A.java': 'class A extends Base { void a() { sender.pass("a"); } }',
  }));

test('code sees the settings of its own source set, and then those of main', () =>
  expectMarkedPlaces({
    'application.properties': 'q=main',
    'src/responder/resources/application.properties': 'q=responder',
    'src/main/resources/prod/application.properties': 'q=prod\nr=prod\ns=same',
    'src/main/resources/qa/application.properties': 'r=qa\ns=same',
    'A.java':
      'class A { @JmsListener(destination = "#{q},#{s}") void a() {} // => listens queue main; listens queue same\n' +
      '@JmsListener(destination = "#{r}") void b() {} } // => listens queue ?',
    'src/responder/java/B.java':
      'class B { @JmsListener(destination = "#{q}") void a() {} } // => listens queue responder',
  }));

test("with a resolver for beans, a name is that of a destination's bean", () =>
  expectMarkedPlaces({
    'A.java': `${SPRING} class A { @Bean Topic news() { return new org.apache.activemq.command.ActiveMQTopic("app.news"); }
      @Bean DefaultJmsListenerContainerFactory f() { var f = new DefaultJmsListenerContainerFactory();
        f.setDestinationResolver(new BeanFactoryDestinationResolver(beans)); return f; }
      @JmsListener(destination = "news", containerFactory = "f") void a() {} } // => listens topic app.news`,
  }));

test("a bean's aliases, and the template of a gateway", () =>
  expectMarkedPlaces({
    'context.xml': `<beans><alias name="third" alias="fourth"/>
      <bean id="first" name="second,third" class="org.apache.activemq.command.ActiveMQQueue"><constructor-arg value="q"/></bean>
      <bean id="jms" class="org.springframework.jms.core.JmsTemplate"><property name="defaultDestination" ref="fourth"/></bean>
      <bean class="A"><property name="jmsTemplate" ref="jms"/></bean></beans>`,
    'A.java': 'class A extends JmsGatewaySupport { void a() { getJmsTemplate().send(creator); } } // => sends queue q',
  }));

test("Camel's recipient lists, default endpoints, and components of other modules", () =>
  expectMarkedPlaces({
    'a/src/main/java/Config.java': 'class Config { @Bean JmsComponent broker() { return new JmsComponent(); } }',
    'b/src/main/java/Routes.java': `class Routes extends org.apache.camel.builder.RouteBuilder {
      @Produce("jms:usual") ProducerTemplate template;
      void configure() { from("broker:topic:news") // => listens topic news
        .to("broker:other")
        .recipientList(constant("jms:a, log:b, jms:c")); // => sends queue a; sends queue c
        template.sendBody("body"); // => sends queue usual
        new NotifyBuilder(context).from("jms:watched").create(); } }`,
  }));

test('a trimmed part of a name loses its spaces, also those of a setting', () =>
  expectMarkedPlaces({
    'application.properties': 'prefix=shop  ',
    'A.java': `${SPRING} class A { JmsTemplate jms; @Value("\${prefix}") String prefix;
      void a() { jms.send("in." + " orders ".trim() + ".eu", creator); } // => sends queue in.orders.eu
      void b() { jms.send(prefix.strip() + ".orders", creator); } // => sends queue shop.orders
      void c() { jms.send(prefix.trim(), creator); } } // => sends queue shop`,
  }));
