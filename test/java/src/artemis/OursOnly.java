package artemis;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import scenarios.support.RunExtension;

/** What real Artemis does not do, such as keeping a message and its id the same between protocols. */
@Test
@Tag("ours-only")
@ExtendWith(RunExtension.class)
@Retention(RetentionPolicy.RUNTIME)
public @interface OursOnly {}
