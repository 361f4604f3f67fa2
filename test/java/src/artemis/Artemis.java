package artemis;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import scenarios.support.RunExtension;

/** What a program on Artemis's client relies on. Each also holds on real Artemis. */
@Test
@Tag("artemis")
@ExtendWith(RunExtension.class)
@Retention(RetentionPolicy.RUNTIME)
public @interface Artemis {}
