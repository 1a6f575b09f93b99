package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.expression.TableFunction;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.logical.Generate;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds the calls of table functions. */
final class TableCalls {
  private TableCalls() {}

  /** A struct's fields become columns. A scalar function gives one row. */
  static Relation inFrom(
      PlanBuilder builder, String function, List<Term> arguments, boolean withOrdinality) {
    Binding binding =
        new Binding(builder, Scope.of(List.of()), "the arguments of a table function");
    String name = Names.fold(function);
    Column value;
    Expression position = new Literal(1L, Type.BIGINT);
    if (binding.functions().isTableFunction(function)) {
      TableCall call = resolve(binding, function, arguments);
      binding.steps().add(new Generate(Steps.INPUT, call));
      value = call.value();
      position = call.position();
    } else {
      value = binding.column(name, Terms.call(function, arguments.toArray()).resolve(binding));
    }
    List<Scope.Field> fields = new ArrayList<>();
    if (value.type().kind() == Type.Kind.STRUCT) {
      for (Type.Field field : value.type().fields()) {
        fields.add(
            new Scope.Field(
                name,
                field.name(),
                binding.column(
                    field.name(),
                    Terms.call("field", Terms.resolved(value), field.name()).resolve(binding))));
      }
    } else {
      fields.add(
          new Scope.Field(
              name, name.matches("jsonb?_array_elements(_text)?") ? "value" : name, value));
    }
    if (withOrdinality) {
      fields.add(new Scope.Field(name, "ordinality", binding.column("ordinality", position)));
    }
    return new Relation(builder, binding.steps().applyTo(InlineRows.oneRow()), Scope.of(fields));
  }

  static Relation onRows(
      Relation rows,
      String function,
      List<Term> arguments,
      String value,
      @Nullable String position,
      boolean isOuter) {
    Binding binding =
        new Binding(rows.builder(), rows.scope(), "the arguments of a table function");
    if (!binding.functions().isTableFunction(function)) {
      throw new UnknownNameException(
          "table function",
          function,
          keepIf(binding.functions().names(), binding.functions()::isTableFunction));
    }
    TableCall call = resolve(binding, function, arguments);
    List<Scope.Field> fields = new ArrayList<>(rows.scope().fields());
    fields.add(new Scope.Field(null, value, call.value()));
    if (position != null) {
      fields.add(new Scope.Field(null, position, call.position()));
    }
    return new Relation(
        rows.builder(),
        new Generate(binding.steps().applyTo(rows.node()), isOuter ? call.asOuter() : call),
        Scope.of(fields));
  }

  /** An argument that becomes an instant does so in the catalog's time zone. */
  static TableCall resolve(Binding binding, String function, List<Term> arguments) {
    List<Expression> given = binding.resolve(arguments);
    List<Expression> converted = binding.functions().resolve(function, given).arguments();
    Functions.Resolved resolved =
        binding
            .functions()
            .resolve(
                function,
                IntStream.range(0, given.size())
                    .mapToObj(
                        i ->
                            converted.get(i).type().kind() == Type.Kind.TIMESTAMPTZ
                                ? Typing.convert(
                                    given.get(i),
                                    converted.get(i).type().inZone(binding.catalog().timeZone()))
                                : converted.get(i))
                    .toList());
    return TableCall.of((TableFunction) resolved.function(), resolved.arguments());
  }
}
