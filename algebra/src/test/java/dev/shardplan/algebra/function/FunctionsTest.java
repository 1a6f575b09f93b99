package dev.shardplan.algebra.function;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class FunctionsTest {
  private static Optional<FunctionDefinition> chosen(
      Functions functions, String name, List<Expression> arguments) {
    try {
      return Optional.of(functions.resolve(name, arguments).function());
    } catch (InvalidQueryException refused) {
      return Optional.empty();
    }
  }

  /** Only the standard set looks at its core first; a copy weighs all overloads. */
  @Test
  void leavingTheLibraryUnmadeChangesNoChoice() {
    Functions copy = Functions.standard().with(List.of());
    List<Expression> values = new ArrayList<>(List.of(Literal.of("{}")));
    for (String type :
        List.of("int", "decimal", "double", "date", "timestamp", "interval", "jsonb")) {
      values.add(new Column("value", Type.parse(type)));
    }
    for (String name : copy.names()) {
      for (List<Expression> arguments :
          Iterables.concat(Lists.partition(values, 1), Lists.cartesianProduct(values, values))) {
        assertThat(chosen(Functions.standard(), name, arguments))
            .as("%s%s", name, arguments)
            .isEqualTo(chosen(copy, name, arguments));
      }
    }
  }
}
