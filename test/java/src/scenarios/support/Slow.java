package scenarios.support;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Waits up to a minute for the clock. */
@Test
@Tag("slow")
@ExtendWith(RunExtension.class)
@Retention(RetentionPolicy.RUNTIME)
public @interface Slow {}
