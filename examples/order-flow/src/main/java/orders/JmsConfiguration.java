package orders;

import jakarta.jms.ConnectionFactory;
import org.apache.activemq.RedeliveryPolicy;
import org.apache.activemq.command.ActiveMQQueue;
import org.springframework.boot.activemq.autoconfigure.ActiveMQConnectionFactoryCustomizer;
import org.springframework.boot.jms.autoconfigure.DefaultJmsListenerContainerFactoryConfigurer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.support.converter.JacksonJsonMessageConverter;
import org.springframework.jms.support.converter.MessageConverter;
import org.springframework.jms.support.converter.MessageType;

@Configuration
class JmsConfiguration {
    @Bean
    MessageConverter json() {
        JacksonJsonMessageConverter converter = new JacksonJsonMessageConverter();
        converter.setTargetType(MessageType.TEXT);
        converter.setTypeIdPropertyName("_type");
        return converter;
    }

    @Bean
    DefaultJmsListenerContainerFactory topicListeners(
            DefaultJmsListenerContainerFactoryConfigurer configurer, ConnectionFactory connectionFactory) {
        DefaultJmsListenerContainerFactory factory = new DefaultJmsListenerContainerFactory();
        configurer.configure(factory, connectionFactory);
        factory.setPubSubDomain(true);
        return factory;
    }

    @Bean
    ActiveMQConnectionFactoryCustomizer redelivery(Bugs bugs) {
        return factory -> {
            if (!bugs.has(Bug.REDELIVERY_DELAY)) return;
            RedeliveryPolicy patient = new RedeliveryPolicy();
            patient.setInitialRedeliveryDelay(60_000);
            patient.setRedeliveryDelay(60_000);
            factory.getRedeliveryPolicyMap().put(new ActiveMQQueue("shipping"), patient);
        };
    }
}
