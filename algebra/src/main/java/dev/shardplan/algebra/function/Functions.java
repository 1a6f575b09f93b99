package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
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
import dev.shardplan.algebra.expression.Declaration;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.TableFunction;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The functions that a query can call, by name and argument types. Immutable. */
public final class Functions {
  private static final ImmutableListMultimap<String, FunctionDefinition> CORE =
      byName(
          List.of(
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
              KeyFilters.all()));

  /**
   * These give way to a user's function of their name, so that no new one breaks a program. Making
   * them takes a new JVM longer than parsing does, so it waits until a query needs one.
   */
  private static final Supplier<ImmutableListMultimap<String, FunctionDefinition>> LIBRARY =
      Suppliers.memoize(
          () ->
              byName(
                  List.of(
                      BitFunctions.all(),
                      ArrayFunctions.all(),
                      Quantifiers.all(),
                      StructFunctions.all(),
                      JsonbFunctions.all(),
                      JsonFunctions.all(),
                      ListAggregates.all(),
                      Statistics.phases(),
                      BinaryFunctions.all(),
                      InetFunctions.all(),
                      IntervalFunctions.all(),
                      ZoneFunctions.all(),
                      QuotingFunctions.all(),
                      TableFunctions.all(),
                      RangeBuckets.all(),
                      Series.all(),
                      List.of(StoredText.WITHIN_LENGTH),
                      RegexFunctions.onArrays())));

  private static final Functions STANDARD =
      new Functions(Suppliers.memoize(Functions::withSpellings));

  private static ImmutableListMultimap<String, FunctionDefinition> byName(
      List<List<? extends FunctionDefinition>> families) {
    return Multimaps.index(
        Iterables.<FunctionDefinition>concat(families), FunctionDefinition::name);
  }

  /** An operator that is another spelling of a function is planned as that function. */
  private static ImmutableListMultimap<String, FunctionDefinition> withSpellings() {
    return ImmutableListMultimap.<String, FunctionDefinition>builder()
        .putAll(CORE)
        .putAll(LIBRARY.get())
        .putAll("||", LIBRARY.get().get("array_cat"))
        .putAll("||", LIBRARY.get().get("array_append"))
        .putAll("||", LIBRARY.get().get("array_prepend"))
        .putAll("^@", CORE.get("starts_with"))
        .putAll("@", CORE.get("abs"))
        .putAll(
            "|/",
            keepIf(
                CORE.get("sqrt"),
                root -> root.signature().parameter(0) == Signature.Parameter.DOUBLE))
        .putAll("||/", CORE.get("cbrt"))
        .build();
  }

  /** An overload and the arguments converted to its parameters. */
  public record Resolved(FunctionDefinition function, ImmutableList<Expression> arguments) {}

  private final Supplier<ImmutableListMultimap<String, FunctionDefinition>> overloads;

  private Functions(Supplier<ImmutableListMultimap<String, FunctionDefinition>> overloads) {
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
        MultimapBuilder.linkedHashKeys().arrayListValues().build(overloads.get());
    for (FunctionDefinition function : more) {
      List<FunctionDefinition> others = all.get(Names.fold(function.name()));
      if (!others.contains(function)) {
        others.removeIf(other -> givesWay(other, function));
        others.forEach(other -> checkCanBeCalled(function, other));
        others.add(function);
      }
    }
    return new Functions(Suppliers.ofInstance(ImmutableListMultimap.copyOf(all)));
  }

  private static boolean givesWay(FunctionDefinition earlier, FunctionDefinition added) {
    if (Declaration.of(earlier).isPresent()) {
      return Declaration.of(added).isEmpty()
          && Overloads.hides(earlier.signature(), added.signature());
    }
    return !(added instanceof ScalarFunction scalar && scalar.isOperator())
        && LIBRARY.get().get(earlier.name()).contains(earlier)
        && (!CORE.containsKey(earlier.name())
            || Overloads.hides(earlier.signature(), added.signature()));
  }

  private static void checkCanBeCalled(FunctionDefinition added, FunctionDefinition earlier) {
    if (added instanceof AggregateFunction != earlier instanceof AggregateFunction
        || added instanceof TableFunction != earlier instanceof TableFunction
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
    return overloads.get().keySet();
  }

  /** Whether this very function is one of these, rather than another of its name. */
  public boolean contains(FunctionDefinition function) {
    String name = Names.fold(function.name());
    return isAmong(CORE.get(name), function) || isAmong(overloads.get().get(name), function);
  }

  private static boolean isAmong(List<FunctionDefinition> functions, FunctionDefinition function) {
    return functions.stream()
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
    return anyNamed(name) instanceof AggregateFunction;
  }

  public boolean isTableFunction(String name) {
    return anyNamed(name) instanceof TableFunction;
  }

  private @Nullable FunctionDefinition anyNamed(String name) {
    String folded = Names.fold(name);
    return Iterables.getFirst(
        (CORE.containsKey(folded) ? CORE : overloads.get()).get(folded), null);
  }

  /** Picks the overload that needs the least conversion. */
  public Resolved resolve(String name, List<Expression> arguments) {
    String folded = Names.fold(name);
    FunctionDefinition core = this == STANDARD ? nearest(CORE.get(folded), arguments) : null;
    // The library adds to a name of the core only overloads for bytes, arrays and documents.
    if (core != null
        && (Overloads.distance(core.signature(), arguments) == 0
            || Iterables.all(arguments, Functions::isNumberOrTime))) {
      return new Resolved(core, Overloads.convert(core, arguments));
    }
    List<FunctionDefinition> candidates = overloads.get().get(folded);
    if (candidates.isEmpty()) {
      throw new UnknownNameException("function", name, names());
    }
    Resolved alike = withParameterLikeItsPartner(candidates, arguments);
    if (alike != null) {
      return alike;
    }
    FunctionDefinition best = nearest(candidates, arguments);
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

  /** As in PostgreSQL, an operator's parameter has the other operand's type if that will do. */
  private static @Nullable Resolved withParameterLikeItsPartner(
      List<FunctionDefinition> candidates, List<Expression> arguments) {
    if (arguments.size() != 2
        || !(candidates.get(0) instanceof ScalarFunction first && first.isOperator())) {
      return null;
    }
    for (int side = 0; side < 2; side++) {
      Expression partner = arguments.get(1 - side);
      if (arguments.get(side) instanceof Parameter parameter
          && Typing.isUntyped(parameter)
          && !Typing.isUntyped(partner)) {
        List<Expression> alike = new ArrayList<>(arguments);
        alike.set(side, Typing.cast(parameter, partner.type().unlimited()));
        for (FunctionDefinition candidate : candidates) {
          if (Overloads.distance(candidate.signature(), alike) == 0) {
            return new Resolved(candidate, Overloads.convert(candidate, alike));
          }
        }
      }
    }
    return null;
  }

  private static @Nullable FunctionDefinition nearest(
      List<FunctionDefinition> candidates, List<Expression> arguments) {
    FunctionDefinition best = null;
    int least = Overloads.NO_MATCH;
    for (FunctionDefinition candidate : candidates) {
      int distance = Overloads.distance(candidate.signature(), arguments);
      if (distance < least) {
        least = distance;
        best = candidate;
      }
    }
    return best;
  }

  private static boolean isNumberOrTime(Expression argument) {
    Type type = argument.type();
    return type.isNumber() || type.isDateOrTimestamp() || type.equals(Type.INTERVAL);
  }

  private static String describe(FunctionDefinition function) {
    Signature.Rule rule = function.signature().rule();
    if (rule != null) {
      return "(" + rule.form() + ")";
    }
    return function.signature().parameters().stream()
        .map(Names::of)
        .collect(joining(", ", "(", function.signature().variadic() ? ", ...)" : ")"));
  }
}
