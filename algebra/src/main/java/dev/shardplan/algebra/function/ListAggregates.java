package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.AggregateFunction.Trait.LISTS_VALUES;
import static dev.shardplan.algebra.expression.AggregateFunction.Trait.ORDER_SENSITIVE;
import static dev.shardplan.algebra.expression.AggregateFunction.Trait.SEES_NULLS;
import static dev.shardplan.algebra.expression.AggregateFunction.Trait.SPLITS_INTO_STATES;
import static dev.shardplan.algebra.expression.Signature.Parameter.ANY;
import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.JsonbOperations;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates that gather all their values, NULL too, into an array or a document. Those whose text
 * cannot be joined again once it is finished are split into arrays of its pieces.
 */
final class ListAggregates {
  private static final Type TEXTS = Type.arrayOf(Type.VARCHAR);

  private static final AggregateFunction ARRAYS =
      new AggregateFunction(
              "array_cat_agg",
              ArraySignatures.of(Type::arrayOf, ArraySignatures.Role.ARRAY),
              () -> new Gathered<>(in -> in.array(0), ListAggregates::flattened),
              ORDER_SENSITIVE)
          .mergedByItself();

  private static final AggregateFunction DOCUMENTS =
      new AggregateFunction(
              "jsonb_cat_agg",
              Signature.ofTypes(Type.JSONB, Type.JSONB),
              () -> new Gathered<>(in -> in.jsonb(0), JsonbOperations::concat),
              ORDER_SENSITIVE)
          .mergedByItself();

  /** Each value comes after its delimiter, and the first delimiter of all is dropped. */
  private static final Pieces JOINED =
      Pieces.of(
          new AggregateFunction(
              "string_agg_pieces",
              Signature.of(TEXTS, TEXT, TEXT),
              () ->
                  new Gathered<List<String>>(
                      in -> List.of(Objects.toString(in.orNull(1), ""), in.text(0)),
                      ListAggregates::joinedAfterFirst),
              ORDER_SENSITIVE,
              LISTS_VALUES,
              SPLITS_INTO_STATES),
          "string_agg",
          Type.VARCHAR,
          pieces -> String.join("", Iterables.skip(pieces, 1)));

  /** An aggregate that lists pieces of text, and the function that makes one value of them all. */
  private record Pieces(AggregateFunction partial, ScalarFunction finish) {
    static Pieces of(
        AggregateFunction partial, String name, Type type, Function<List<String>, Object> finish) {
      return new Pieces(
          mergedBy(ARRAYS, partial),
          new ScalarFunction(
              name + "_of_pieces",
              Signature.ofTypes(type, TEXTS),
              in -> finish.apply(mapAll(in.array(0), piece -> Objects.toString(piece, "")))));
    }

    Expression finished(List<Expression> arguments, AggregateFunction.Parts parts) {
      return new Call(finish, List.of(parts.merged(partial, arguments, ARRAYS)));
    }
  }

  private ListAggregates() {}

  static List<FunctionDefinition> all() {
    List<FunctionDefinition> all =
        new ArrayList<>(
            List.of(
                ARRAYS,
                DOCUMENTS,
                JOINED.partial,
                JOINED.finish,
                mergedBy(
                    ARRAYS,
                    listing(
                        "array_agg",
                        Signature.of(types -> Type.arrayOf(types.get(0).unlimited()), ANY),
                        in -> Optional.ofNullable(in.orNull(0)),
                        items ->
                            items.stream()
                                .<@Nullable Object>map(item -> item.orElse(null))
                                .toList()))));
    all.addAll(documents("_agg", ListAggregates::item, ListAggregates::array, ANY));
    all.addAll(
        documents(
            "_object_agg",
            in -> JsonFunctions.member(in, 0),
            members -> "{ " + String.join(", ", members) + " }",
            ANY,
            ANY));
    return all;
  }

  /** The phases of {@code string_agg}. */
  static Expression joinedInParts(List<Expression> arguments, AggregateFunction.Parts parts) {
    return JOINED.finished(arguments, parts);
  }

  private static List<String> joinedAfterFirst(List<List<String>> pairs) {
    return List.of(
        pairs.get(0).get(0), String.join("", Iterables.skip(Iterables.concat(pairs), 1)));
  }

  private static List<@Nullable Object> flattened(
      List<? extends List<? extends @Nullable Object>> parts) {
    return parts.stream().<@Nullable Object>flatMap(List::stream).toList();
  }

  private static AggregateFunction mergedBy(AggregateFunction merge, AggregateFunction partial) {
    return partial.decomposedBy((arguments, parts) -> parts.merged(partial, arguments, merge));
  }

  /** An aggregate into jsonb, its like into json, and the phases of that. */
  private static List<FunctionDefinition> documents(
      String suffix,
      Function<Arguments, String> piece,
      Function<List<String>, String> text,
      Signature.Parameter... parameters) {
    String name = "json" + suffix;
    Function<List<String>, Object> json = pieces -> Type.JSON.fromText(text.apply(pieces));
    Pieces phases =
        Pieces.of(
            listing(name + "_pieces", Signature.of(TEXTS, parameters), piece, List::copyOf),
            name,
            Type.JSON,
            json);
    return List.of(
        mergedBy(
            DOCUMENTS,
            listing(
                "jsonb" + suffix,
                Signature.of(Type.JSONB, parameters),
                piece,
                pieces -> Type.JSONB.fromText(text.apply(pieces)))),
        listing(name, Signature.of(Type.JSON, parameters), piece, json)
            .decomposedBy(phases::finished),
        phases.partial,
        phases.finish);
  }

  /** PostgreSQL starts a new line for each array or row after the first. */
  private static String item(Arguments in) {
    return (in.orNull(0) != null && in.type(0).isNested() ? "\n " : "")
        + JsonFunctions.written(in, 0);
  }

  private static String array(List<String> items) {
    String text = String.join(", ", items);
    return "[" + (text.startsWith("\n ") ? text.substring(2) : text) + "]";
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
        LISTS_VALUES,
        SPLITS_INTO_STATES);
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
