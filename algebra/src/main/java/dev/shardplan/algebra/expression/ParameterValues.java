package dev.shardplan.algebra.expression;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Type;
import java.lang.reflect.Array;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Values for a query's parameters. Each is only ever a value, and is never read as SQL. */
public final class ParameterValues {
  private final Map<String, @Nullable Object> values;

  private final @Nullable Instant now;

  private ParameterValues(Map<String, @Nullable Object> values, @Nullable Instant now) {
    this.values = values;
    this.now = now;
  }

  private ParameterValues(Map<String, @Nullable Object> values) {
    this(values, null);
  }

  /**
   * By their names, without the {@code $} or the colon. Those that a query lacks are passed over.
   */
  public static ParameterValues of(Map<String, ? extends @Nullable Object> values) {
    return new ParameterValues(new HashMap<>(values));
  }

  /** For {@code $1}, {@code $2} and so on, or for the question marks. */
  public static ParameterValues inOrder(@Nullable Object... values) {
    if (values.length == 1) {
      return new ParameterValues(Collections.singletonMap("1", values[0]));
    }
    Map<String, @Nullable Object> numbered = new HashMap<>();
    for (int i = 0; i < values.length; i++) {
      numbered.put(Integer.toString(i + 1), values[i]);
    }
    return new ParameterValues(numbered);
  }

  /** These values for one run of a statement, throughout which {@code now()} is this instant. */
  public ParameterValues at(Instant instant) {
    return new ParameterValues(values, instant.truncatedTo(ChronoUnit.MICROS));
  }

  /** These values with the present instant, unless they have one. */
  public ParameterValues started() {
    return now == null ? at(Instant.now()) : this;
  }

  /** Those of some parameters that need a value from the caller. */
  public static ImmutableSet<Parameter> withoutClock(Set<Parameter> parameters) {
    return ImmutableSet.copyOf(Sets.filter(parameters, parameter -> !parameter.isClock()));
  }

  /** The parameters of the expressions, each once for each type that it is used with. */
  public static ImmutableSet<Parameter> wantedBy(Iterable<? extends Expression> expressions) {
    ImmutableSet.Builder<Parameter> found = ImmutableSet.builder();
    for (Expression expression : expressions) {
      if (expression instanceof Parameter parameter) {
        found.add(parameter);
      } else if (expression.hasParameters()) {
        found.addAll(wantedBy(expression.operands()));
      }
    }
    return found.build();
  }

  /**
   * The expression with its values written in, and with what they make constant worked out.
   *
   * @throws InvalidQueryException if a value is missing, or does not fit its type
   */
  public Expression bind(Expression expression) {
    if (!expression.hasParameters()) {
      return expression;
    }
    if (expression instanceof Parameter parameter) {
      return valueOf(parameter);
    }
    Expression bound = expression.mapOperands(this::bind);
    return Evaluator.constant(bound)
        .map(Expression.class::cast)
        .orElseGet(() -> Typing.asList(bound));
  }

  /** The value of a limit or an offset. */
  public long count(Expression expression, long ifNull) {
    Object value = Evaluator.of(bind(expression), column -> 0).evaluate(new Object[0]);
    if (value != null && (Long) value < 0) {
      throw new InvalidQueryException(
          "a limit or an offset cannot be negative, but " + expression + " is " + value);
    }
    return value == null ? ifNull : (Long) value;
  }

  private Literal valueOf(Parameter parameter) {
    if (parameter.isClock()) {
      return new Literal(started().now, parameter.type());
    }
    if (!values.containsKey(parameter.name())) {
      throw new InvalidQueryException("the parameter " + parameter + " has no value");
    }
    try {
      return new Literal(
          converted(values.get(parameter.name()), parameter.type()), parameter.type());
    } catch (EvaluationException | TypeMismatchException e) {
      throw new TypeMismatchException(
          "the parameter " + parameter + " is used as " + parameter.type() + ": " + e.getMessage());
    }
  }

  /** By way of its text, which refuses 2.5 as an integer where a cast would round it. */
  private static @Nullable Object converted(@Nullable Object value, Type type) {
    if (value instanceof Long && type.equals(Type.BIGINT)) {
      return value;
    }
    if (value instanceof OffsetDateTime || value instanceof ZonedDateTime) {
      return converted(Instant.from((Temporal) value), type);
    }
    if (value != null && value.getClass().isArray() && !(value instanceof byte[])) {
      return converted(
          IntStream.range(0, Array.getLength(value)).mapToObj(i -> Array.get(value, i)).toList(),
          type);
    }
    if (value instanceof Collection<?> items && type.kind() == Type.Kind.ARRAY) {
      List<@Nullable Object> elements = new ArrayList<>();
      items.forEach(item -> elements.add(converted(item, type.element())));
      return Collections.unmodifiableList(elements);
    }
    Literal given = value instanceof Literal literal ? literal : Literal.of(value);
    Object own = given.value();
    Type.Kind kind = given.type().kind();
    if (own == null
        || given.type().equals(type)
        || (kind == type.kind() && kind == Type.Kind.TIMESTAMPTZ)) {
      return own;
    }
    boolean losesPart =
        given.type().isPointInTime()
            && (type.kind() == Type.Kind.TIME
                || (type.isPointInTime()
                    && (kind == Type.Kind.TIMESTAMPTZ || type.kind() == Type.Kind.DATE)));
    if (losesPart || !given.type().isOrdered() || (given.type().isNested() && !type.isNested())) {
      throw new EvaluationException(
          "its value is of the type "
              + (given.type().isOrdered() ? given.type() : own.getClass().getName()));
    }
    return ((Literal) Typing.cast(Literal.of(Casts.cast(own, given.type(), Type.VARCHAR)), type))
        .value();
  }
}
