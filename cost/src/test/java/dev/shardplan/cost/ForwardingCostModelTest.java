package dev.shardplan.cost;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.junit.jupiter.api.Test;

class ForwardingCostModelTest {
  private static final class Plain extends ForwardingCostModel {
    Plain(CostModel other) {
      super(other, Plain::new);
    }
  }

  /** A price that is not forwarded would silently fall back to its default. */
  @Test
  void forwardsEveryPrice() {
    assertThat(Plain.class.getMethods())
        .filteredOn(
            method ->
                method.getDeclaringClass() == CostModel.class
                    && !Modifier.isStatic(method.getModifiers()))
        .extracting(Method::getName)
        .containsExactly("floor");
  }

  @Test
  void keepsItsOwnPricesInLessMemory() {
    assertThat(new Plain(CostModel.standard()).withLessMemory()).containsInstanceOf(Plain.class);
  }
}
