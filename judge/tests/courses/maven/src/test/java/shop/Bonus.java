package shop;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Test
@Tag("points=5")
@Tag("pointers")
@Retention(RetentionPolicy.RUNTIME)
@interface Bonus {}
