package dev.shardplan.conformance;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.substrait.expression.Expression;
import io.substrait.expression.FieldReference;
import io.substrait.expression.FunctionArg;
import io.substrait.extension.SimpleExtension;
import io.substrait.function.ToTypeString;
import io.substrait.plan.Plan;
import io.substrait.relation.Aggregate;
import io.substrait.relation.Rel;
import io.substrait.relation.physical.HashJoin;
import io.substrait.relation.physical.NestedLoopJoin;
import io.substrait.type.Type;
import io.substrait.type.TypeCreator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Checks that nothing in a plan needs an implicit conversion, which our own reader would supply and
 * so hide. The types are those that Substrait's library derives.
 */
final class SubstraitTypes {
  private SubstraitTypes() {}

  static void check(Plan plan) {
    Plan.Root root = Iterables.getOnlyElement(plan.getRoots());
    assertThat(root.getNames()).hasSize(namesIn(root.getInput().getRecordType()));
    check(root.getInput());
  }

  /** Each field of each struct has a name. */
  private static int namesIn(Type type) {
    if (type instanceof Type.Struct struct) {
      return struct.fields().stream().mapToInt(field -> 1 + namesIn(field)).sum();
    }
    if (type instanceof Type.Map map) {
      return namesIn(map.key()) + namesIn(map.value());
    }
    return type instanceof Type.ListType list ? namesIn(list.elementType()) : 0;
  }

  private static void check(Rel rel) {
    rel.getInputs().forEach(SubstraitTypes::check);
    if (rel instanceof io.substrait.relation.Set) {
      assertThat(
              ImmutableSet.copyOf(
                      mapAll(
                          rel.getInputs(),
                          input -> mapAll(input.getRecordType().fields(), TypeCreator::asNullable)))
                  .stream()
                  .filter(row -> row.stream().noneMatch(Type.Struct.class::isInstance)))
          .hasSizeLessThan(2);
    } else if (rel instanceof Aggregate aggregate) {
      aggregate
          .getMeasures()
          .forEach(
              measure -> {
                checkCall(measure.getFunction().declaration(), measure.getFunction().arguments());
                measure.getPreMeasureFilter().ifPresent(SubstraitTypes::check);
              });
    } else if (rel instanceof HashJoin join) {
      checkKeys(join.getLeftKeys(), join.getRightKeys(), join.getPostJoinFilter());
    } else if (rel instanceof NestedLoopJoin join) {
      check(join.getCondition());
    } else if (rel instanceof io.substrait.relation.Join join) {
      join.getCondition().ifPresent(SubstraitTypes::check);
    } else if (rel instanceof io.substrait.relation.Filter filter) {
      check(filter.getCondition());
    } else if (rel instanceof io.substrait.relation.Project project) {
      project.getExpressions().forEach(SubstraitTypes::check);
    } else if (rel instanceof io.substrait.relation.AbstractReadRel read) {
      read.getFilter().ifPresent(SubstraitTypes::check);
    }
  }

  private static void checkKeys(
      List<FieldReference> left, List<FieldReference> right, Optional<Expression> filter) {
    assertThat(left).isNotEmpty().hasSameSizeAs(right);
    IntStream.range(0, left.size()).forEach(i -> checkAlike(List.of(left.get(i), right.get(i))));
    filter.ifPresent(SubstraitTypes::check);
  }

  private static void check(Expression expression) {
    if (expression instanceof Expression.ScalarFunctionInvocation call) {
      checkCall(call.declaration(), call.arguments());
    } else if (expression instanceof Expression.WindowFunctionInvocation call) {
      checkCall(call.declaration(), call.arguments());
    } else if (expression instanceof Expression.Cast cast) {
      check(cast.input());
    } else if (expression instanceof Expression.SingleOrList list) {
      checkAlike(concat(List.of(list.condition()), list.options()));
    } else if (expression instanceof Expression.IfThen branches) {
      branches.ifClauses().forEach(branch -> check(branch.condition()));
      checkAlike(
          concat(
              mapAll(branches.ifClauses(), Expression.IfClause::then),
              List.of(branches.elseClause())));
    } else if (expression instanceof Expression.ScalarSubquery subquery) {
      check(subquery.input());
    } else if (expression instanceof Expression.SetPredicate subquery) {
      check(subquery.tuples());
    } else if (expression instanceof Expression.InPredicate subquery) {
      check(subquery.haystack());
    }
  }

  private static void checkCall(SimpleExtension.Function function, List<FunctionArg> arguments) {
    List<String> codes =
        Splitter.on('_').splitToList(function.key().substring(function.key().indexOf(':') + 1));
    List<Expression> alike = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      String code = codes.get(Math.min(i, codes.size() - 1));
      if (arguments.get(i) instanceof Expression value && code.equals("any")) {
        alike.add(value);
      } else if (arguments.get(i) instanceof Expression value) {
        check(value);
        typeOf(value)
            .ifPresent(
                type -> assertThat(ToTypeString.apply(type)).as(function.key()).isEqualTo(code));
      }
    }
    checkAlike(alike);
  }

  private static void checkAlike(List<Expression> values) {
    values.forEach(SubstraitTypes::check);
    assertThat(values.stream().flatMap(value -> typeOf(value).stream()).distinct())
        .as("%s", values)
        .hasSizeLessThan(2);
  }

  /** The library gives a field of an enclosing query the type of a whole row. */
  private static Optional<Type> typeOf(Expression value) {
    return Optional.of(value.getType())
        .filter(type -> !(type instanceof Type.Struct))
        .map(TypeCreator::asNullable);
  }
}
