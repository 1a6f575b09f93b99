package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The clauses of a SELECT that must be resolved together, for {@link Relation#select(Select)}. As
 * in SQL, an aggregate anywhere in them groups the rows, and GROUP BY and ORDER BY may name an item
 * by its alias or its {@link Terms#position}.
 *
 * @param distinctOn if any, only the first row is kept of those that are equal in these
 * @param groupingSets one list of keys for a plain GROUP BY, several for a ROLLUP, none for neither
 * @param distinctSets whether a grouping set that is given twice counts once
 */
public record Select(
    List<Term> items,
    boolean isDistinct,
    List<Term> distinctOn,
    List<List<Term>> groupingSets,
    boolean distinctSets,
    @Nullable Term having,
    List<Order> order) {
  public static Select of(List<? extends Operand> items) {
    return new Select(
        mapAll(items, Operand::term),
        false,
        ImmutableList.of(),
        ImmutableList.of(),
        false,
        null,
        ImmutableList.of());
  }

  public static Select of(Operand... items) {
    return of(Arrays.asList(items));
  }

  public Select distinct() {
    return new Select(items, true, distinctOn, groupingSets, distinctSets, having, order);
  }

  public Select distinctOn(List<Term> keys) {
    return new Select(
        items, isDistinct, ImmutableList.copyOf(keys), groupingSets, distinctSets, having, order);
  }

  public Select groupBy(List<? extends Operand> keys) {
    return groupBySets(ImmutableList.of(mapAll(keys, Operand::term)));
  }

  public Select groupBySets(List<List<Term>> sets) {
    return new Select(
        items, isDistinct, distinctOn, ImmutableList.copyOf(sets), distinctSets, having, order);
  }

  public Select having(Term condition) {
    return new Select(items, isDistinct, distinctOn, groupingSets, distinctSets, condition, order);
  }

  public Select having(Typed<Boolean> condition) {
    return having(condition.term());
  }

  public Select orderBy(List<Order> keys) {
    return new Select(
        items,
        isDistinct,
        distinctOn,
        groupingSets,
        distinctSets,
        having,
        ImmutableList.copyOf(keys));
  }
}
