package dev.shardplan.algebra.function;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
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
          .with(Aggregates.all())
          .with(Statistics.all())
          .with(OrderedAggregates.all())
          .with(WindowFunctions.all())
          .with(KeyFilters.all());

  private static final int NO_MATCH = 1_000_000;
  private static final int PARSED_CONSTANT = 3;

  /** An overload and the arguments converted to its parameters. */
  public record Resolved(FunctionDefinition function, ImmutableList<Expression> arguments) {}

  private final ImmutableListMultimap<String, FunctionDefinition> overloads;

  private Functions(ImmutableListMultimap<String, FunctionDefinition> overloads) {
    this.overloads = overloads;
  }

  public static Functions standard() {
    return STANDARD;
  }

  /** These functions and more. Of two overloads that fit equally well, the earlier is taken. */
  public Functions with(Iterable<? extends FunctionDefinition> more) {
    ImmutableListMultimap.Builder<String, FunctionDefinition> all =
        ImmutableListMultimap.<String, FunctionDefinition>builder().putAll(overloads);
    more.forEach(function -> all.put(Names.fold(function.name()), function));
    return new Functions(all.build());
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
    return sum;
  }

  private static int distance(Parameter parameter, Expression argument) {
    Type type = argument.type();
    int distance =
        switch (parameter) {
          case ANY, COMMON -> 0;
          case ORDERED -> type.isOrdered() ? 0 : NO_MATCH;
          case INTEGER -> type.isInteger() ? 0 : NO_MATCH;
          case SMALL_INTEGER -> type.isInteger() && type.fitsIn(Type.INTEGER) ? 0 : NO_MATCH;
          case TEXT -> type.isText() ? 0 : NO_MATCH;
          case DECIMAL -> type.isInteger() ? 1 : type.kind() == Kind.DECIMAL ? 0 : NO_MATCH;
          case DOUBLE -> type.kind() == Kind.DOUBLE ? 0 : type.isNumber() ? 2 : NO_MATCH;
          case TIMESTAMP ->
              type.kind() == Kind.DATE ? 1 : type.kind() == Kind.TIMESTAMP ? 0 : NO_MATCH;
          case BOOLEAN, DATE, INTERVAL -> type.equals(typeOf(parameter)) ? 0 : NO_MATCH;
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
            case ANY -> argument;
            case COMMON, ORDERED -> Typing.convert(argument, common);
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
      case TEXT, ANY, COMMON, ORDERED -> Type.VARCHAR;
    };
  }
}
