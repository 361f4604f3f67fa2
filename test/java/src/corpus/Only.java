package corpus;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Marks a program that uses a feature of one client: "classic" or "core". */
@Retention(RetentionPolicy.RUNTIME)
@interface Only {
    String value();
}
