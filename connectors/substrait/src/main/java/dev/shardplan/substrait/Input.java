package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Select;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.logical.LogicalPlan;
import io.substrait.proto.RelCommon;
import java.util.List;
import java.util.stream.IntStream;

/** A relation that has been read, and the fields that Substrait's positions stand for. */
record Input(Relation relation, List<Value> fields) {
  /** A relation whose columns hold these values, in order. */
  static Input holding(Relation relation, List<Value> values) {
    List<LogicalPlan.Output> columns = relation.build().outputs();
    return new Input(
        relation,
        IntStream.range(0, values.size())
            .mapToObj(i -> values.get(i).in(Terms.resolved(columns.get(i).column())))
            .toList());
  }

  /** These rows with just these fields, computed where they are not yet columns. */
  Input select(List<Value> values) {
    return holding(relation.select(Select.of(Value.terms(values))), values);
  }

  /** The relation, with exactly the fields for its columns. */
  Relation selected() {
    return relation.select(Select.of(Value.terms(fields)));
  }

  Input where(Term condition) {
    return new Input(relation.where(condition), fields);
  }

  Input emit(RelCommon common) {
    return new Input(relation, emitted(fields, common));
  }

  static List<Value> emitted(List<Value> direct, RelCommon common) {
    return common.hasEmit()
        ? mapAll(
            common.getEmit().getOutputMappingList(),
            index -> PlanReader.item(direct, index, "field"))
        : direct;
  }

  /** These rows, with fields that are found by name under the alias. */
  Input named(String alias) {
    List<String> names = names(fields.size());
    return new Input(
        selected().as(alias, names),
        IntStream.range(0, names.size())
            .mapToObj(i -> fields.get(i).in(Terms.column(alias, names.get(i))))
            .toList());
  }

  private static List<String> names(int count) {
    return IntStream.range(0, count).mapToObj(i -> "field_" + i).toList();
  }
}
