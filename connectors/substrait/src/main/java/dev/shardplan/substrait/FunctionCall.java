package dev.shardplan.substrait;

import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.Expression;
import io.substrait.proto.FunctionArgument;
import io.substrait.proto.FunctionOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A call of any kind of function, with its arguments read.
 *
 * @param words its enumeration arguments, in lower case
 * @param result the type that the plan declares for it
 */
record FunctionCall(
    String function,
    boolean isUsers,
    List<Value> values,
    List<String> words,
    List<FunctionOption> options,
    Type result) {
  /** The choice of each option under which Substrait's functions mean what ours do. */
  private static final ImmutableMap<String, String> CHOICES =
      ImmutableMap.of(
          "overflow",
          "error",
          "on_division_by_zero",
          "error",
          "on_domain_error",
          "error",
          "on_log_zero",
          "error",
          "complex_number_result",
          "error",
          "division_type",
          "truncate",
          "case_sensitivity",
          "case_sensitive",
          "char_set",
          "utf8",
          "negative_start",
          "left_of_beginning");

  @SuppressWarnings("deprecation") // Old plans have the arguments in another field.
  static FunctionCall of(Expression.ScalarFunction call, ExpressionReader reader) {
    return of(
        call.getFunctionReference(),
        call.getArgsList(),
        call.getArgumentsList(),
        call.getOptionsList(),
        call.getOutputType(),
        reader);
  }

  static FunctionCall of(
      int anchor,
      List<Expression> oldArguments,
      List<FunctionArgument> arguments,
      List<FunctionOption> options,
      io.substrait.proto.Type result,
      ExpressionReader reader) {
    List<Value> values =
        new ArrayList<>(reader.read(arguments.isEmpty() ? oldArguments : List.of()));
    List<String> words = new ArrayList<>();
    for (FunctionArgument argument : arguments) {
      switch (argument.getArgTypeCase()) {
        case VALUE -> values.add(reader.read(argument.getValue()));
        case ENUM -> words.add(Names.fold(argument.getEnum()));
        default -> throw PlanReader.refusal("argument", argument.getArgTypeCase());
      }
    }
    PlanReader.Declared declared = reader.plan().function(anchor);
    boolean isUsers = declared.foreignExtension() != null;
    FunctionCall call =
        new FunctionCall(
            isUsers ? reader.plan().usersFunction(declared) : declared.name(),
            isUsers,
            values,
            words,
            options,
            reader.plan().types().result(result));
    options.forEach(option -> call.choice(Names.fold(option.getName())));
    if (!words.isEmpty() && !List.of("extract", "std_dev", "variance").contains(call.function)) {
      throw call.refusal(" with the argument " + words.get(0));
    }
    return call;
  }

  /** The choices that we can honour, first the one that holds if the plan names none. */
  private List<String> supported(String option) {
    if (isUsers) {
      return List.of();
    }
    return switch (function + "." + option) {
      case "concat.null_handling" -> List.of("accept_nulls", "ignore_nulls");
      case "std_dev.distribution", "variance.distribution" -> List.of("sample", "population");
      case "any_value.ignore_nulls" -> List.of("true");
      case "round.rounding" ->
          List.of(isOnDoubles() ? "tie_to_even" : "tie_away_from_zero", "truncate");
      default ->
          option.equals("rounding") && isOnDoubles()
              ? List.of("tie_to_even")
              : Stream.ofNullable(CHOICES.get(option)).toList();
    };
  }

  boolean isOnDoubles() {
    return result.isFloatingPoint()
        || values.stream().anyMatch(value -> value.type().isFloatingPoint());
  }

  /** The producer's first preference that is supported. */
  @CanIgnoreReturnValue
  String choice(String option) {
    List<String> supported = supported(option);
    for (FunctionOption given : options) {
      if (given.getName().equalsIgnoreCase(option)) {
        return given.getPreferenceList().stream()
            .map(Names::fold)
            .filter(supported::contains)
            .findFirst()
            .orElseThrow(
                () ->
                    refusal(
                        " with "
                            + option
                            + " = "
                            + String.join(" or ", given.getPreferenceList())));
      }
    }
    return supported.get(0);
  }

  /** The arguments, of which there must be so many. */
  List<Value> values(int count) {
    if (values.size() != count) {
      throw refusal(" of " + values.size() + " arguments");
    }
    return values;
  }

  Value value(int index) {
    return PlanReader.item(values, index, "argument of " + function + " at position");
  }

  Term term(int index) {
    return value(index).term();
  }

  Term only() {
    return values(1).get(0).term();
  }

  List<Term> terms() {
    return Value.terms(values);
  }

  /** One of our functions on these arguments. */
  Term call(String ours) {
    return Terms.call(ours, terms().toArray());
  }

  UnsupportedQueryException refusal(String detail) {
    return new UnsupportedQueryException("Substrait's function \"" + function + "\"" + detail);
  }
}
