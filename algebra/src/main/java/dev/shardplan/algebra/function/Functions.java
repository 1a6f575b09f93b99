package dev.shardplan.algebra.function;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.Signature.Parameter;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Type.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The functions that a query can call, by name and argument types. Immutable. */
public final class Functions {
  private static final Functions STANDARD =
      new Functions(ImmutableListMultimap.of())
          .with(Arithmetic.all())
          .with(MathFunctions.all())
          .with(Choices.all())
          .with(TextFunctions.all())
          .with(RegexFunctions.all())
          .with(FormatFunctions.all())
          .with(DateFields.all())
          .with(DateFunctions.all())
          .with(ClockFunctions.all())
          .with(CitextFunctions.all())
          .with(Aggregates.all())
          .with(Statistics.all())
          .with(OrderedAggregates.all())
          .with(WindowFunctions.all())
          .with(KeyFilters.all());

  private static final int NO_MATCH = 1_000_000;
  private static final int PARSED_CONSTANT = 3;

  /** More than any two constants cost, so that a citext's own overload is taken if there is one. */
  private static final int CITEXT_AS_TEXT = 10;

  /** An overload and the arguments converted to its parameters. */
  public record Resolved(FunctionDefinition function, ImmutableList<Expression> arguments) {}

  private final ImmutableListMultimap<String, FunctionDefinition> overloads;

  private Functions(ImmutableListMultimap<String, FunctionDefinition> overloads) {
    this.overloads = overloads;
  }

  public static Functions standard() {
    return STANDARD;
  }

  /**
   * These functions and more. Of two overloads that fit equally well, the earlier is taken, so one
   * that takes just what another of its name takes is refused: it would never be called.
   */
  public Functions with(Iterable<? extends FunctionDefinition> more) {
    ListMultimap<String, FunctionDefinition> all =
        MultimapBuilder.linkedHashKeys().arrayListValues().build(overloads);
    for (FunctionDefinition function : more) {
      List<FunctionDefinition> others = all.get(Names.fold(function.name()));
      if (!others.contains(function)) {
        others.forEach(other -> checkCanBeCalled(function, other));
        others.add(function);
      }
    }
    return new Functions(ImmutableListMultimap.copyOf(all));
  }

  private static void checkCanBeCalled(FunctionDefinition added, FunctionDefinition earlier) {
    if (added.signature().parameters().equals(earlier.signature().parameters())
        && added.signature().variadic() == earlier.signature().variadic()) {
      throw new InvalidInputException(
          "there is already a function "
              + added.name()
              + describe(added)
              + "; give yours another name");
    }
  }

  public ImmutableSet<String> names() {
    return overloads.keySet();
  }

  /** Whether this very function is one of these, rather than another of its name. */
  public boolean contains(FunctionDefinition function) {
    return overloads.get(Names.fold(function.name())).stream()
        .anyMatch(
            own ->
                own == function
                    || (own instanceof AggregateFunction a
                        && function instanceof AggregateFunction b
                        && a.accumulators() == b.accumulators()));
  }

  public boolean isAggregate(String name) {
    return Iterables.getFirst(overloads.get(Names.fold(name)), null) instanceof AggregateFunction;
  }

  /** Picks the overload that needs the least conversion. */
  public Resolved resolve(String name, List<Expression> arguments) {
    List<FunctionDefinition> candidates = overloads.get(Names.fold(name));
    if (candidates.isEmpty()) {
      throw new UnknownNameException("function", name, names());
    }
    FunctionDefinition best = null;
    int least = NO_MATCH;
    for (FunctionDefinition candidate : candidates) {
      int distance = distance(candidate.signature(), arguments);
      if (distance < least) {
        least = distance;
        best = candidate;
      }
    }
    if (best == null) {
      throw new TypeMismatchException(
          "\""
              + name
              + "\" does not take "
              + arguments.stream()
                  .map(argument -> argument.type().toString())
                  .collect(joining(", ", "(", ")"))
              + "; it takes "
              + candidates.stream().map(Functions::describe).distinct().collect(joining(" or ")));
    }
    return new Resolved(best, convert(best, arguments));
  }

  private static String describe(FunctionDefinition function) {
    return function.signature().parameters().stream()
        .map(Names::of)
        .collect(joining(", ", "(", function.signature().variadic() ? ", ...)" : ")"));
  }

  private static int distance(Signature signature, List<Expression> arguments) {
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
          case ORDERED, PRINTABLE -> type.isOrdered() ? 0 : NO_MATCH;
          case EQUATABLE -> type.hasEquality() ? 0 : NO_MATCH;
          case APPENDABLE ->
              switch (type.kind()) {
                case ARRAY, BYTEA, JSONB -> NO_MATCH;
                default -> type.isOrdered() ? 0 : NO_MATCH;
              };
          case INTEGER -> type.isInteger() ? 0 : NO_MATCH;
          case SMALL_INTEGER -> type.isInteger() && type.fitsIn(Type.INTEGER) ? 0 : NO_MATCH;
          case TEXT -> type.isText() ? 0 : type.kind() == Kind.CITEXT ? CITEXT_AS_TEXT : NO_MATCH;
          case DECIMAL -> type.isInteger() ? 1 : type.kind() == Kind.DECIMAL ? 0 : NO_MATCH;
          case DOUBLE -> type.kind() == Kind.DOUBLE ? 0 : type.isNumber() ? 2 : NO_MATCH;
          case TIMESTAMP ->
              type.kind() == Kind.DATE ? 1 : type.kind() == Kind.TIMESTAMP ? 0 : NO_MATCH;
          case TIMESTAMPTZ ->
              type.kind() == Kind.TIMESTAMPTZ ? 0 : type.isDateOrTimestamp() ? 1 : NO_MATCH;
          case BOOLEAN, REAL, CITEXT, DATE, TIME, INTERVAL, UUID, BYTEA, INET, JSONB ->
              type.equals(typeOf(parameter)) ? 0 : NO_MATCH;
        };
    if (distance < NO_MATCH || !Typing.isUntyped(argument)) {
      return distance;
    }
    return Evaluator.constant(new Cast(argument, typeOf(parameter))).isPresent()
        ? PARSED_CONSTANT
        : NO_MATCH;
  }

  private static ImmutableList<Expression> convert(
      FunctionDefinition function, List<Expression> arguments) {
    Signature signature = function.signature();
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
            case COMMON, EQUATABLE, ORDERED -> Typing.convert(argument, common);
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
