package dev.shardplan.algebra.function;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.FunctionDefinition;
import java.util.List;

/** The functions that a query can call, by name and argument types. Immutable. */
public final class Functions {
  private static final Functions STANDARD =
      new Functions(
          Multimaps.index(
              Iterables.<FunctionDefinition>concat(
                  List.<List<? extends FunctionDefinition>>of(
                      Arithmetic.all(),
                      MathFunctions.all(),
                      Choices.all(),
                      TextFunctions.all(),
                      RegexFunctions.all(),
                      FormatFunctions.all(),
                      DateFields.all(),
                      DateFunctions.all(),
                      ClockFunctions.all(),
                      CitextFunctions.all(),
                      Aggregates.all(),
                      Statistics.all(),
                      OrderedAggregates.all(),
                      WindowFunctions.all(),
                      KeyFilters.all())),
              FunctionDefinition::name));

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
   * that would never be called is refused.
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
    if (added instanceof AggregateFunction != earlier instanceof AggregateFunction
        || Overloads.hides(earlier.signature(), added.signature())) {
      throw new InvalidInputException(
          "the function "
              + added.name()
              + describe(added)
              + " would never be called, since there is already "
              + earlier.name()
              + describe(earlier)
              + "; give it another name");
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

  /** Whether the expression calls none but these. */
  public boolean cover(Expression expression) {
    return (!(expression instanceof Call call) || contains(call.function()))
        && Iterables.all(expression.operands(), this::cover);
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
    int least = Overloads.NO_MATCH;
    for (FunctionDefinition candidate : candidates) {
      int distance = Overloads.distance(candidate.signature(), arguments);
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
    return new Resolved(best, Overloads.convert(best, arguments));
  }

  private static String describe(FunctionDefinition function) {
    return function.signature().parameters().stream()
        .map(Names::of)
        .collect(joining(", ", "(", function.signature().variadic() ? ", ...)" : ")"));
  }
}
