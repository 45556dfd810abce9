package grader;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

@Retention(RetentionPolicy.RUNTIME)
public @interface GradedTest {
    String name() default "";
    double max_score() default 1;
    String visibility() default "visible";
    boolean extra_credit() default false;
}
