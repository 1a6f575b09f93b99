package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.builder.Select;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.AggregateRel;
import io.substrait.proto.Expression;
import io.substrait.proto.RelCommon;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads an aggregate relation, whose fields are its keys, its measures and its set's number. */
@SuppressWarnings("deprecation") // Producers still write the keys into each grouping set.
final class GroupingReader {
  private static final int MOST_NUMBERED_KEYS = 31;

  private final RelationReader relations;
  private final AggregateRel aggregate;
  private final Supplier<String> place;

  GroupingReader(RelationReader relations, AggregateRel aggregate, Supplier<String> place) {
    this.relations = relations;
    this.aggregate = aggregate;
    this.place = place;
  }

  Input read() {
    Input input = relations.read(aggregate.getInput(), place, "input");
    int width = input.fields().size();
    List<Expression> written = keys();
    Input keyed =
        input.select(
            concat(input.fields(), relations.expressions(input.fields(), place).read(written)));
    // Two keys that are one column can be left out of different sets, if they have two names.
    Input named = aggregate.getGroupingsCount() > 1 ? keyed.named("input") : keyed;
    List<Value> keys = named.fields().subList(width, width + written.size());
    List<List<Term>> sets =
        mapAll(
            sets(written),
            set ->
                mapAll(set, index -> PlanReader.item(keys, index, "grouping expression").term()));

    List<Value> direct = new ArrayList<>(keys);
    for (AggregateRel.Measure measure : aggregate.getMeasuresList()) {
      direct.add(
          MeasureReader.aggregate(
              measure, relations.expressions(keyed.fields().subList(0, width), place)));
    }
    RelCommon common = aggregate.getCommon();
    if (sets.size() > 1
        && (!common.hasEmit() || common.getEmit().getOutputMappingList().contains(direct.size()))) {
      direct.add(new Value(setNumber(Value.terms(keys), sets), Type.INTEGER));
    }
    List<Value> emitted = Input.emitted(direct, common);
    return Input.holding(
        named.relation().select(Select.of(Value.terms(emitted)).groupBySets(sets)), emitted);
  }

  private List<Expression> keys() {
    if (aggregate.getGroupingExpressionsCount() > 0) {
      return aggregate.getGroupingExpressionsList();
    }
    Stream<Expression> keys =
        aggregate.getGroupingsList().stream()
            .flatMap(set -> set.getGroupingExpressionsList().stream());
    return (aggregate.getGroupingsCount() > 1 ? keys.distinct() : keys).toList();
  }

  /** For each grouping set, the positions of its keys. */
  private List<List<Integer>> sets(List<Expression> keys) {
    if (aggregate.getGroupingsCount() == 0) {
      return List.of(List.of());
    }
    return mapAll(
        aggregate.getGroupingsList(),
        set ->
            set.getExpressionReferencesCount() > 0
                ? set.getExpressionReferencesList()
                : IntStream.range(0, keys.size())
                    .filter(i -> set.getGroupingExpressionsList().contains(keys.get(i)))
                    .boxed()
                    .toList());
  }

  /** The position of a row's grouping set, told by the keys that the set leaves out. */
  private static Term setNumber(List<Term> keys, List<List<Term>> sets) {
    List<Long> masks =
        mapAll(
            sets,
            set ->
                keys.stream()
                    .mapToLong(key -> set.contains(key) ? 0 : 1)
                    .reduce(0, (bits, bit) -> 2 * bits + bit));
    if (keys.size() > MOST_NUMBERED_KEYS || Set.copyOf(masks).size() < masks.size()) {
      throw new UnsupportedQueryException(
          "the index of grouping sets that repeat, or have more than "
              + MOST_NUMBERED_KEYS
              + " keys,");
    }
    return Terms.when(
        mapAll(masks, mask -> Terms.grouping(keys).eq(mask)),
        IntStream.range(0, sets.size()).mapToObj(Terms::of).toList(),
        Terms.of(null));
  }
}
