package dev.shardplan.algebra.expression;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a function takes and gives.
 *
 * @param variadic whether the last parameter may repeat
 * @param result the result's type, from the arguments' types
 * @param rule what stands in for the three, where they cannot say enough
 */
public record Signature(
    ImmutableList<Parameter> parameters,
    boolean variadic,
    Function<List<Type>, Type> result,
    @Nullable Rule rule) {

  /** The types that a call's arguments are converted to, and that of its result. */
  public record Instance(List<Type> parameters, Type result) {}

  /**
   * Types a call from its arguments, as when one must be an element of another.
   *
   * @param form the parameters, as a message names them
   * @param instance gives null for arguments that are not taken, and the same again once they are
   *     converted
   */
  public record Rule(
      String form, Function<List<? extends Expression>, @Nullable Instance> instance) {}

  public Signature(
      ImmutableList<Parameter> parameters, boolean variadic, Function<List<Type>, Type> result) {
    this(parameters, variadic, result, null);
  }

  /** A signature that is a {@link Rule}. */
  public static Signature byRule(
      String form, Function<List<? extends Expression>, @Nullable Instance> instance) {
    return new Signature(
        ImmutableList.of(Parameter.ANY), true, types -> Type.OPAQUE, new Rule(form, instance));
  }

  /**
   * Takes these types, and those that become them with no cast, as an integer becomes a decimal.
   */
  public static Signature ofTypes(Type result, Type... parameters) {
    List<Type> types = mapAll(List.of(parameters), Type::unlimited);
    return byRule(
        String.join(", ", mapAll(types, Type::toString)),
        arguments ->
            arguments.size() == types.size()
                    && IntStream.range(0, types.size())
                        .allMatch(i -> becomes(arguments.get(i), types.get(i)))
                ? new Instance(types, result)
                : null);
  }

  private static boolean becomes(Expression argument, Type type) {
    return Typing.isUntyped(argument)
        || type.commonWith(argument.type()).filter(common -> common.fitsIn(type)).isPresent()
        || (type.kind() == Type.Kind.TIMESTAMPTZ && argument.type().isPointInTime());
  }

  /** What one parameter accepts. Narrower numbers, dates and text constants are converted to it. */
  public enum Parameter {
    BOOLEAN,
    /** A smallint, an integer or a bigint. */
    INTEGER,
    /** A smallint or an integer, but no bigint. */
    SMALL_INTEGER,
    /** A decimal or an integer; read it with {@link Arguments#decimal}. */
    DECIMAL,
    /** Any number; read it with {@link Arguments#real}. */
    DOUBLE,
    /** A real, and no other number. */
    REAL,
    /** Text, or a citext as text. */
    TEXT,
    CITEXT,
    DATE,
    TIME,
    TIMESTAMP,
    /** An instant. A date or a timestamp is taken beside one, in its zone. */
    TIMESTAMPTZ,
    INTERVAL,
    UUID,
    BYTEA,
    INET,
    JSONB,
    /** Any type but an opaque one other than json, unconverted. */
    PRINTABLE,
    /** As {@link #PRINTABLE}, but not the types to which {@code ||} adds other things than text. */
    APPENDABLE,
    /** Any type, unconverted. */
    ANY,
    /** Any type; all such arguments of a call are converted to their common type. */
    COMMON,
    /**
     * Any type that has an equality; such arguments are converted as the sides of {@code =} are.
     */
    EQUATABLE,
    /** As {@link #COMMON}, but not opaque. */
    ORDERED
  }

  public static Signature of(Type result, Parameter... parameters) {
    return of(types -> result, parameters);
  }

  public static Signature of(Function<List<Type>, Type> result, Parameter... parameters) {
    return new Signature(ImmutableList.copyOf(parameters), false, result);
  }

  /** A signature whose result has the type of its first argument. */
  public static Signature likeFirst(Parameter... parameters) {
    return of(types -> types.get(0), parameters);
  }

  public Signature repeatingLast() {
    return new Signature(parameters, true, result, rule);
  }

  public boolean takes(int count) {
    return variadic ? count >= parameters.size() : count == parameters.size();
  }

  public Parameter parameter(int index) {
    return parameters.get(Math.min(index, parameters.size() - 1));
  }

  public Type resultType(List<? extends Expression> arguments) {
    return rule == null
        ? result.apply(mapAll(arguments, Expression::type))
        : requireNonNull(rule.instance.apply(arguments), "the arguments do not fit").result;
  }
}
