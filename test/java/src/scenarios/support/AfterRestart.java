package scenarios.support;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs once the broker has been killed and started again. */
@Test
@Tag("after-restart")
@ExtendWith(RunExtension.class)
@Retention(RetentionPolicy.RUNTIME)
public @interface AfterRestart {}
