package scenarios.support;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Holds thousands of messages unacknowledged. ActiveMQ 6.2.8 stalls in these, so they run on our broker only. */
@Test
@Tag("large")
@ExtendWith(RunExtension.class)
@Retention(RetentionPolicy.RUNTIME)
public @interface Large {}
