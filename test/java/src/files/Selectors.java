package files;

import jakarta.jms.InvalidSelectorException;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.activemq.command.*;
import org.apache.activemq.filter.*;
import org.apache.activemq.selector.SelectorParser;
import org.apache.activemq.util.ByteSequence;

/**
 * ActiveMQ's own verdicts. Each line of input is base64: after "m", a message's properties; after "s", a selector. A
 * selector is answered by "invalid", or by a letter for each message so far: y if it matches, else n.
 */
public class Selectors {
    public static void main(String[] args) throws Exception {
        List<MessageEvaluationContext> messages = new ArrayList<>();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            byte[] bytes = Base64.getDecoder().decode(line.substring(1));
            if (line.startsWith("m")) messages.add(contextOf(bytes));
            else System.out.println(verdicts(new String(bytes, StandardCharsets.UTF_8), messages));
        }
    }

    static MessageEvaluationContext contextOf(byte[] properties) {
        ActiveMQMessage message = new ActiveMQMessage();
        message.setMarshalledProperties(new ByteSequence(properties));
        message.setMessageId(new MessageId("ID:unsent:0:0:0"));
        message.setDestination(new ActiveMQQueue("a"));
        message.setType("a");
        message.setPriority((byte) 4);
        message.setPersistent(true);
        message.setTimestamp(7);
        MessageEvaluationContext context = new MessageEvaluationContext();
        context.setMessageReference(message);
        return context;
    }

    static String verdicts(String selector, List<MessageEvaluationContext> messages) {
        BooleanExpression expression;
        try {
            expression = SelectorParser.parse(selector);
        } catch (InvalidSelectorException e) {
            return "invalid";
        }
        StringBuilder verdicts = new StringBuilder();
        for (MessageEvaluationContext message : messages) {
            try {
                verdicts.append(expression.matches(message) ? 'y' : 'n');
            } catch (Exception e) {
                verdicts.append('n');
            }
        }
        return verdicts.toString();
    }
}
