package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.type.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * States several grouping sets as one plain grouping. Each input row is paired with the number of
 * each set; the keys that the set leaves out become NULL; and the number joins the keys.
 *
 * <p>An empty set must give its row even when the input has none, so for each such set one row is
 * added that no aggregate counts.
 */
final class GroupingSets {
  private GroupingSets() {}

  /** The map gives each key's column above the grouping. */
  static LogicalNode build(
      LogicalNode input,
      List<ImmutableSet<Column>> sets,
      Map<Column, Column> padded,
      Column setNumber,
      List<AggregateCall> calls) {
    Column number = setNumber.copy();
    Column counted = new Column("counted", Type.BOOLEAN);
    // Each column that the grouping reads, with its value on the paired rows.
    Map<Column, Expression> read = new LinkedHashMap<>();
    read.put(setNumber, number);
    padded.forEach(
        (key, column) -> {
          List<Literal> using = numbers(sets, set -> set.contains(key));
          read.put(
              column,
              using.size() == sets.size()
                  ? key
                  : new Case(
                      key.type(),
                      ImmutableList.of(
                          new InList(number, using), key, new Literal(null, key.type()))));
        });
    List<Column> keys = ImmutableList.copyOf(read.keySet());
    LogicalNode paired =
        new InnerJoin(
            ImmutableList.of(
                input,
                new InlineRows(
                    ImmutableList.of(number),
                    mapAll(numbers(sets, set -> true), ImmutableList::of))),
            Literal.TRUE);
    List<Literal> empty = numbers(sets, Set::isEmpty);
    if (empty.isEmpty()) {
      return new Aggregate(
          new Project(
              paired,
              mapAll(read.entrySet(), entry -> new Assignment(entry.getKey(), entry.getValue()))),
          keys,
          calls);
    }

    read.put(counted, Literal.TRUE);
    Map<Column, Column> carried =
        Maps.toMap(
            Sets.intersection(
                input.columns(),
                new Aggregate(Steps.INPUT, ImmutableList.of(), calls).freeColumns()),
            Column::copy);
    carried.forEach((argument, column) -> read.put(column, argument));
    List<Column> outputs = ImmutableList.copyOf(read.keySet());
    List<Assignment> assignments =
        mapAll(
            read.entrySet(),
            entry ->
                new Assignment(
                    entry.getValue() instanceof Column same ? same : entry.getKey().copy(),
                    entry.getValue()));
    InlineRows uncounted =
        new InlineRows(
            mapAll(outputs, Column::copy),
            mapAll(
                empty,
                set ->
                    mapAll(
                        outputs,
                        column -> column == setNumber ? set : new Literal(null, column.type()))));
    LogicalNode union =
        SetOperation.unionAll(
            ImmutableList.of(
                new Project(
                    paired,
                    keepIf(assignments, assignment -> assignment.column() != assignment.value())),
                uncounted),
            ImmutableList.of(mapAll(assignments, Assignment::column), uncounted.columns().asList()),
            outputs);
    return new Aggregate(
        union,
        keys,
        mapAll(
            calls,
            call ->
                call.filteredBy(Junction.and(counted, call.filter()))
                    .map(Mapping.renaming(carried))));
  }

  private static List<Literal> numbers(
      List<ImmutableSet<Column>> sets, Predicate<Set<Column>> test) {
    return IntStream.range(0, sets.size())
        .filter(number -> test.test(sets.get(number)))
        .mapToObj(Literal::of)
        .toList();
  }
}
