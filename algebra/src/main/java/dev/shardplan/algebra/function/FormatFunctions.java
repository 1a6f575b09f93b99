package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.DOUBLE;
import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;
import static dev.shardplan.algebra.expression.Signature.Parameter.TIMESTAMP;
import static dev.shardplan.algebra.function.Definitions.isConstant;
import static dev.shardplan.algebra.function.Definitions.safeIf;

import com.google.common.cache.CacheBuilder;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/** Writes and reads values by PostgreSQL's templates. */
final class FormatFunctions {
  private static final Map<String, DatePattern> DATE_PATTERNS =
      CacheBuilder.newBuilder().maximumSize(256).<String, DatePattern>build().asMap();

  private FormatFunctions() {}

  static List<ScalarFunction> all() {
    return List.of(
        safeIf(
            new ScalarFunction(
                "to_char",
                Signature.of(Type.VARCHAR, TIMESTAMP, TEXT),
                in ->
                    in.text(1).isEmpty() ? null : datePattern(in.text(1)).format(in.timestamp(0))),
            1,
            String.class,
            template -> datePattern(template) != null),
        new ScalarFunction(
                "to_char",
                Signature.of(Type.VARCHAR, DOUBLE, TEXT),
                in -> new NumberPattern(in.text(1)).format(in.decimal(0)))
            .failingOnly(
                arguments ->
                    arguments.get(0).type().equals(Type.DOUBLE)
                        || !isConstant(
                            arguments.get(1),
                            String.class,
                            template ->
                                !new NumberPattern(template).format(BigDecimal.ZERO).isEmpty())),
        new ScalarFunction(
            "to_date",
            Signature.of(Type.DATE, TEXT, TEXT),
            in -> datePattern(in.text(1)).parse(in.text(0)).toLocalDate()),
        new ScalarFunction(
            "to_timestamp",
            Signature.of(Type.TIMESTAMP, TEXT, TEXT),
            in -> datePattern(in.text(1)).parse(in.text(0))));
  }

  private static DatePattern datePattern(String template) {
    return DATE_PATTERNS.computeIfAbsent(template, DatePattern::new);
  }
}
