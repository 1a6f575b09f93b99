package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.DOUBLE;
import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;
import static dev.shardplan.algebra.expression.Signature.Parameter.TIMESTAMP;
import static dev.shardplan.algebra.function.Definitions.isConstant;
import static dev.shardplan.algebra.function.Definitions.safeIf;

import com.google.common.cache.CacheBuilder;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Writes and reads values by PostgreSQL's templates. */
final class FormatFunctions {
  private static final Map<String, DatePattern> DATE_PATTERNS =
      CacheBuilder.newBuilder().maximumSize(256).<String, DatePattern>build().asMap();

  private FormatFunctions() {}

  static List<ScalarFunction> all() {
    return List.of(
        dateToChar(TIMESTAMP, in -> in.timestamp(0)),
        dateToChar(Signature.Parameter.TIMESTAMPTZ, in -> in.zoned(0).toLocalDateTime()),
        new ScalarFunction(
                "to_char",
                Signature.of(Type.VARCHAR, DOUBLE, TEXT),
                in -> new NumberPattern(in.text(1)).format((Number) in.value(0)))
            .failingOnly(
                arguments ->
                    arguments.get(0).type().isFloatingPoint()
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

  private static ScalarFunction dateToChar(
      Signature.Parameter parameter, Function<Arguments, LocalDateTime> time) {
    return safeIf(
        new ScalarFunction(
            "to_char",
            Signature.of(Type.VARCHAR, parameter, TEXT),
            in -> in.text(1).isEmpty() ? null : datePattern(in.text(1)).format(time.apply(in))),
        1,
        String.class,
        template -> datePattern(template) != null);
  }

  private static DatePattern datePattern(String template) {
    return DATE_PATTERNS.computeIfAbsent(template, DatePattern::new);
  }
}
