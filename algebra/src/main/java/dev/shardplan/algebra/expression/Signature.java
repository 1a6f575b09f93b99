package dev.shardplan.algebra.expression;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.function.Function;

/**
 * What a function takes and gives.
 *
 * @param variadic whether the last parameter may repeat
 * @param result the result's type, from the arguments' types
 */
public record Signature(
    ImmutableList<Parameter> parameters, boolean variadic, Function<List<Type>, Type> result) {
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
    /** Any type but an opaque one, unconverted. */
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
    return new Signature(parameters, true, result);
  }

  public boolean takes(int count) {
    return variadic ? count >= parameters.size() : count == parameters.size();
  }

  public Parameter parameter(int index) {
    return parameters.get(Math.min(index, parameters.size() - 1));
  }

  public Type resultType(List<? extends Expression> arguments) {
    return result.apply(mapAll(arguments, Expression::type));
  }
}
