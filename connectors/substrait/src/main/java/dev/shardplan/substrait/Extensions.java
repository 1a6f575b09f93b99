package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableSet;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.Expression;
import io.substrait.proto.FunctionArgument;
import io.substrait.proto.FunctionOption;
import io.substrait.proto.Plan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The functions and types that one written plan uses, and the anchors by which it refers to them.
 */
final class Extensions {
  private static final int SPECIFICATION_MINOR_VERSION = 87;

  /** The files that define functions. */
  enum Family {
    AGGREGATE_GENERIC,
    ARITHMETIC,
    ARITHMETIC_DECIMAL,
    BOOLEAN,
    COMPARISON,
    DATETIME,
    LOGARITHMIC,
    ROUNDING,
    ROUNDING_DECIMAL,
    STRING,
    /** Our own, for the minimum and maximum of text. */
    TEXT,
    /** Our own, for the {@link OwnTypes}, and the minimum and maximum of any type. */
    TYPES;

    static Family arithmeticOn(Type type) {
      return type.kind() == Type.Kind.DECIMAL ? ARITHMETIC_DECIMAL : ARITHMETIC;
    }

    String urn() {
      return switch (this) {
        case TEXT -> "extension:dev.shardplan:functions_text";
        case TYPES -> "extension:dev.shardplan:types";
        default -> "extension:io.substrait:functions_" + Names.fold(name());
      };
    }
  }

  /** A call of any kind of function, before it is put in its message. */
  final class Call {
    private final Family family;
    private final String name;
    private final List<Written> values;
    private final List<FunctionOption> options = new ArrayList<>();
    private List<String> words = List.of();

    private Call(Family family, String name, List<Written> values) {
      this.family = family;
      this.name = name;
      this.values = values;
    }

    @CanIgnoreReturnValue
    Call option(String option, String choice) {
      options.add(FunctionOption.newBuilder().setName(option).addPreference(choice).build());
      return this;
    }

    /** Puts enumeration arguments before the values. */
    @CanIgnoreReturnValue
    Call after(List<String> enumerations) {
      words = enumerations;
      return this;
    }

    int anchor() {
      String signature =
          name.contains(":")
              ? name
              : name
                  + ":"
                  + String.join(
                      "_",
                      concat(
                          Collections.nCopies(words.size(), "req"),
                          mapAll(values, value -> TypeWriter.code(value.type()))));
      return anchors.computeIfAbsent(
          new Declaration(family, signature), unused -> anchors.size() + 1);
    }

    List<FunctionArgument> arguments() {
      return concat(
          mapAll(words, word -> FunctionArgument.newBuilder().setEnum(word).build()),
          mapAll(values, value -> FunctionArgument.newBuilder().setValue(value.message()).build()));
    }

    List<FunctionOption> options() {
      return options;
    }

    /** As a scalar function that is nullable if an argument is. */
    Written giving(Type result) {
      return giving(result, Written.anyNullable(values));
    }

    Written giving(Type result, boolean nullable) {
      return new Written(
          Expression.newBuilder()
              .setScalarFunction(
                  Expression.ScalarFunction.newBuilder()
                      .setFunctionReference(anchor())
                      .addAllArguments(arguments())
                      .addAllOptions(options)
                      .setOutputType(TypeWriter.type(result, nullable))),
          result,
          nullable);
    }
  }

  private record Declaration(Family family, String signature) {}

  private final Map<Declaration, Integer> anchors = new LinkedHashMap<>();

  private final Set<Type.Kind> ownTypes = EnumSet.noneOf(Type.Kind.class);

  /** Notes that the plan has a value of this type, which it may have to declare. */
  void uses(Type type) {
    if (OwnTypes.includes(type)) {
      ownTypes.add(type.kind());
    }
    type.fields().forEach(part -> uses(part.type()));
  }

  /** A call whose name, unless it ends in a signature, gets that of its arguments' types. */
  Call call(Family family, String name, List<Written> values) {
    return new Call(family, name, values);
  }

  Call call(Family family, String name, Written... values) {
    return call(family, name, List.of(values));
  }

  /** A plan with no relations yet, which declares every function and type used so far. */
  Plan.Builder plan() {
    Plan.Builder plan = Plan.newBuilder();
    plan.getVersionBuilder().setMinorNumber(SPECIFICATION_MINOR_VERSION).setProducer("shardplan");
    List<Family> families =
        ImmutableSet.copyOf(
                concat(
                    mapAll(anchors.keySet(), Declaration::family),
                    mapAll(ownTypes, kind -> Family.TYPES)))
            .asList();
    for (Family family : families) {
      plan.addExtensionUrnsBuilder()
          .setExtensionUrnAnchor(families.indexOf(family) + 1)
          .setUrn(family.urn());
    }
    for (Type.Kind kind : ownTypes) {
      plan.addExtensionsBuilder()
          .getExtensionTypeBuilder()
          .setExtensionUrnReference(families.indexOf(Family.TYPES) + 1)
          .setTypeAnchor(OwnTypes.anchor(kind))
          .setName(Names.of(kind));
    }
    anchors.forEach(
        (function, anchor) ->
            plan.addExtensionsBuilder()
                .getExtensionFunctionBuilder()
                .setExtensionUrnReference(families.indexOf(function.family) + 1)
                .setFunctionAnchor(anchor)
                .setName(function.signature));
    return plan;
  }
}
