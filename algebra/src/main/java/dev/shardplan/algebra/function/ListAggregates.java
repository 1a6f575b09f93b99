package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.AggregateFunction.Trait.LISTS_VALUES;
import static dev.shardplan.algebra.expression.AggregateFunction.Trait.ORDER_SENSITIVE;
import static dev.shardplan.algebra.expression.AggregateFunction.Trait.SEES_NULLS;
import static dev.shardplan.algebra.expression.Signature.Parameter.ANY;

import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.JsonbOperations;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Aggregates that gather all their values, NULL too, into an array or a document. */
final class ListAggregates {
  private ListAggregates() {}

  static List<AggregateFunction> all() {
    AggregateFunction arrays =
        new AggregateFunction(
                "array_cat_agg",
                ArraySignatures.of(Type::arrayOf, ArraySignatures.Role.ARRAY),
                () ->
                    new Gathered<>(
                        in -> in.array(0),
                        parts -> parts.stream().<@Nullable Object>flatMap(List::stream).toList()),
                ORDER_SENSITIVE)
            .mergedByItself();
    AggregateFunction documents =
        new AggregateFunction(
                "jsonb_cat_agg",
                Signature.ofTypes(Type.JSONB, Type.JSONB),
                () -> new Gathered<>(in -> in.jsonb(0), JsonbOperations::concat),
                ORDER_SENSITIVE)
            .mergedByItself();
    return List.of(
        arrays,
        documents,
        mergedBy(
            arrays,
            listing(
                "array_agg",
                Signature.of(types -> Type.arrayOf(types.get(0).unlimited()), ANY),
                in -> Optional.ofNullable(in.orNull(0)),
                items -> items.stream().<@Nullable Object>map(item -> item.orElse(null)).toList())),
        mergedBy(documents, items(Type.JSONB)),
        mergedBy(documents, members(Type.JSONB)),
        items(Type.JSON),
        members(Type.JSON));
  }

  private static AggregateFunction mergedBy(AggregateFunction merge, AggregateFunction partial) {
    return partial.decomposedBy((arguments, parts) -> parts.merged(partial, arguments, merge));
  }

  /** PostgreSQL starts a new line for each array or row after the first. */
  private static AggregateFunction items(Type type) {
    return listing(
        JsonFunctions.nameOf(type) + "_agg",
        Signature.of(type, ANY),
        in ->
            (in.orNull(0) != null && in.type(0).isNested() ? "\n " : "")
                + JsonFunctions.written(in, 0),
        items -> {
          String text = String.join(", ", items);
          return type.fromText("[" + (text.startsWith("\n ") ? text.substring(2) : text) + "]");
        });
  }

  private static AggregateFunction members(Type type) {
    return listing(
        JsonFunctions.nameOf(type) + "_object_agg",
        Signature.of(type, ANY, ANY),
        in -> JsonFunctions.member(in, 0),
        members -> type.fromText("{ " + String.join(", ", members) + " }"));
  }

  private static <T> AggregateFunction listing(
      String name,
      Signature signature,
      Function<Arguments, T> item,
      Function<List<T>, Object> finish) {
    return new AggregateFunction(
        name,
        signature,
        () -> new Gathered<>(item, finish),
        ORDER_SENSITIVE,
        SEES_NULLS,
        LISTS_VALUES);
  }

  private static final class Gathered<T> implements AggregateFunction.Accumulator {
    private final Function<Arguments, T> item;
    private final Function<List<T>, Object> finish;
    private final List<T> items = new ArrayList<>();

    Gathered(Function<Arguments, T> item, Function<List<T>, Object> finish) {
      this.item = item;
      this.finish = finish;
    }

    @Override
    public void add(Arguments in) {
      items.add(item.apply(in));
    }

    @Override
    public @Nullable Object result() {
      return items.isEmpty() ? null : finish.apply(items);
    }
  }
}
