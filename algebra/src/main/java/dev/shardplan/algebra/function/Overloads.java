package dev.shardplan.algebra.function;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.Signature.Parameter;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Type.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/** How well arguments fit a signature, and their conversion to it. */
final class Overloads {
  static final int NO_MATCH = 1_000_000;
  private static final int PARSED_CONSTANT = 3;

  /**
   * A citext as text, or an instant as local time: only where they have no overload of their own.
   */
  private static final int LAST_RESORT = 10;

  /** Text is read as a document only if no number or date can be made of it. */
  private static final int PARSED_DOCUMENT = 7;

  private Overloads() {}

  /** Whether the first takes the very arguments that the second is made for, and as readily. */
  static boolean hides(Signature first, Signature second) {
    if (second.rule() != null) {
      return first.rule() != null && first.rule().form().equals(second.rule().form());
    }
    List<Expression> arguments =
        mapAll(second.parameters(), parameter -> new Column("argument", widestFor(parameter)));
    return distance(first, arguments) <= distance(second, arguments)
        && (first.variadic() || !second.variadic());
  }

  private static Type widestFor(Parameter parameter) {
    return switch (parameter) {
      case INTEGER -> Type.BIGINT;
      case ANY, COMMON, EQUATABLE -> Type.OPAQUE;
      case ORDERED, PRINTABLE, APPENDABLE -> Type.BOOLEAN;
      default -> typeOf(parameter);
    };
  }

  /** How much the arguments must change; {@link #NO_MATCH} or more if they cannot. */
  static int distance(Signature signature, List<Expression> arguments) {
    if (signature.rule() != null) {
      Signature.Instance instance = signature.rule().instance().apply(arguments);
      int sum = instance == null ? NO_MATCH : 0;
      for (int i = 0; instance != null && i < arguments.size() && sum < NO_MATCH; i++) {
        sum += distance(instance.parameters().get(i), arguments.get(i));
      }
      return sum;
    }
    int sum = signature.takes(arguments.size()) ? 0 : NO_MATCH;
    for (int i = 0; i < arguments.size() && sum < NO_MATCH; i++) {
      sum += distance(signature.parameter(i), arguments.get(i));
    }
    // Only an instant says in which zone the other arguments become instants.
    boolean lacksZone =
        signature.parameters().contains(Parameter.TIMESTAMPTZ) && instantType(arguments).isEmpty();
    return lacksZone ? NO_MATCH : sum;
  }

  private static Optional<Type> instantType(List<Expression> arguments) {
    return arguments.stream()
        .map(Expression::type)
        .filter(type -> type.kind() == Kind.TIMESTAMPTZ)
        .findFirst();
  }

  private static int distance(Parameter parameter, Expression argument) {
    Type type = argument.type();
    int distance =
        switch (parameter) {
          case ANY, COMMON -> 0;
          case ORDERED -> type.isOrdered() ? 0 : NO_MATCH;
          case PRINTABLE -> type.isOrdered() || type.equals(Type.JSON) ? 0 : NO_MATCH;
          case EQUATABLE -> type.hasEquality() ? 0 : NO_MATCH;
          case APPENDABLE ->
              switch (type.kind()) {
                case ARRAY, BYTEA, JSONB -> NO_MATCH;
                default -> type.isOrdered() ? 0 : NO_MATCH;
              };
          case INTEGER -> type.isInteger() ? 0 : NO_MATCH;
          case SMALL_INTEGER -> type.isInteger() && type.fitsIn(Type.INTEGER) ? 0 : NO_MATCH;
          case TEXT -> type.isText() ? 0 : type.kind() == Kind.CITEXT ? LAST_RESORT : NO_MATCH;
          case DECIMAL -> type.isInteger() ? 1 : type.kind() == Kind.DECIMAL ? 0 : NO_MATCH;
          case DOUBLE -> type.kind() == Kind.DOUBLE ? 0 : type.isNumber() ? 2 : NO_MATCH;
          case TIMESTAMP ->
              switch (type.kind()) {
                case TIMESTAMP -> 0;
                case DATE -> 1;
                case TIMESTAMPTZ -> LAST_RESORT;
                default -> NO_MATCH;
              };
          case TIMESTAMPTZ ->
              type.kind() == Kind.TIMESTAMPTZ ? 0 : type.isDateOrTimestamp() ? 1 : NO_MATCH;
          case BOOLEAN, REAL, CITEXT, DATE, TIME, INTERVAL, UUID, BYTEA, INET, JSONB ->
              type.equals(typeOf(parameter)) ? 0 : NO_MATCH;
        };
    if (distance < NO_MATCH || !Typing.isUntyped(argument)) {
      return distance;
    }
    return canBeRead(argument, typeOf(parameter)) ? PARSED_CONSTANT : NO_MATCH;
  }

  private static int distance(Type wanted, Expression argument) {
    if (!Typing.isUntyped(argument)) {
      return argument.type().unlimited().equals(wanted) ? 0 : wanted.isFloatingPoint() ? 2 : 1;
    }
    if (!canBeRead(argument, wanted)) {
      return NO_MATCH;
    }
    if (wanted.equals(Type.JSONB) || wanted.equals(Type.JSON)) {
      return PARSED_DOCUMENT;
    }
    return argument.type().isText() && (wanted.isText() || wanted.kind() == Kind.ARRAY)
        ? 0
        : PARSED_CONSTANT;
  }

  /** Planning works out no long constant, so this does not go by way of an evaluator. */
  private static boolean canBeRead(Expression untyped, Type type) {
    try {
      return !(untyped instanceof Literal literal && literal.value() instanceof String text)
          || Casts.cast(text, Type.VARCHAR, type) != null;
    } catch (EvaluationException e) {
      return false;
    }
  }

  static ImmutableList<Expression> convert(
      FunctionDefinition function, List<Expression> arguments) {
    Signature signature = function.signature();
    if (signature.rule() != null) {
      List<Type> types = requireNonNull(signature.rule().instance().apply(arguments)).parameters();
      return IntStream.range(0, arguments.size())
          .mapToObj(i -> Typing.convert(arguments.get(i), types.get(i)))
          .collect(toImmutableList());
    }
    List<Expression> unified = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      if (signature.parameter(i) == Parameter.COMMON
          || signature.parameter(i) == Parameter.EQUATABLE
          || signature.parameter(i) == Parameter.ORDERED) {
        unified.add(arguments.get(i));
      }
    }
    Type common = Typing.commonType(unified, "pass to " + function.name());
    ImmutableList.Builder<Expression> converted = ImmutableList.builder();
    for (int i = 0; i < arguments.size(); i++) {
      Expression argument = arguments.get(i);
      Parameter parameter = signature.parameter(i);
      converted.add(
          switch (parameter) {
            case ANY, PRINTABLE, APPENDABLE -> argument;
            case TIMESTAMPTZ -> Typing.convert(argument, instantType(arguments).orElseThrow());
            case COMMON, ORDERED -> Typing.convert(argument, common);
            case EQUATABLE ->
                argument.type().equals(Type.REAL)
                    ? argument
                    : Typing.convert(argument, Typing.comparedType(unified));
            case INTEGER, SMALL_INTEGER, DECIMAL, DOUBLE ->
                argument.type().isNumber() ? argument : Typing.convert(argument, typeOf(parameter));
            default -> Typing.convert(argument, typeOf(parameter));
          });
    }
    return converted.build();
  }

  private static Type typeOf(Parameter parameter) {
    return switch (parameter) {
      case BOOLEAN -> Type.BOOLEAN;
      case INTEGER, SMALL_INTEGER -> Type.INTEGER;
      case DECIMAL -> Type.DECIMAL;
      case DOUBLE -> Type.DOUBLE;
      case DATE -> Type.DATE;
      case TIMESTAMP -> Type.TIMESTAMP;
      case INTERVAL -> Type.INTERVAL;
      case REAL -> Type.REAL;
      case CITEXT -> Type.CITEXT;
      case TIME -> Type.TIME;
      case TIMESTAMPTZ -> Type.TIMESTAMPTZ;
      case UUID -> Type.UUID;
      case BYTEA -> Type.BYTEA;
      case INET -> Type.INET;
      case JSONB -> Type.JSONB;
      case TEXT, ANY, PRINTABLE, APPENDABLE, COMMON, EQUATABLE, ORDERED -> Type.VARCHAR;
    };
  }
}
