package dev.shardplan.algebra.expression;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Things that equalities link, such as columns. Not to be changed once others can see it. */
public final class EquivalenceClasses<T> {
  private final Map<T, List<T>> classes = new LinkedHashMap<>();

  /** Each thing on its own. */
  public EquivalenceClasses() {}

  /** The columns that the conjuncts make equal. */
  public static EquivalenceClasses<Column> of(Collection<Expression> conjuncts) {
    EquivalenceClasses<Column> equal = new EquivalenceClasses<>();
    for (Expression conjunct : conjuncts) {
      List<Column> ends = equatedBy(conjunct);
      if (!ends.isEmpty()) {
        equal.merge(ends.get(0), ends.get(1));
      }
    }
    return equal;
  }

  /** The two columns that the conjunct equates, if each may stand for the other; or else none. */
  public static List<Column> equatedBy(Expression conjunct) {
    return conjunct instanceof Comparison equality
            && equality.isTransitiveEquality()
            && equality.left() instanceof Column left
            && equality.right() instanceof Column right
            && left != right
        ? List.of(left, right)
        : List.of();
  }

  public void merge(T one, T other) {
    List<T> kept = classes.computeIfAbsent(one, unused -> new ArrayList<>(List.of(one)));
    List<T> added = classes.computeIfAbsent(other, unused -> new ArrayList<>(List.of(other)));
    if (kept.size() < added.size()) {
      merge(/* one= */ other, /* other= */ one);
    } else if (kept != added) {
      kept.addAll(added);
      added.forEach(member -> classes.put(member, kept));
    }
  }

  /** All that equal it, with itself among them. */
  public List<T> classOf(T member) {
    List<T> found = classes.get(member);
    return found == null ? List.of(member) : Collections.unmodifiableList(found);
  }

  public boolean areEqual(T one, T other) {
    List<T> found = classes.get(one);
    return found == null ? one.equals(other) : found == classes.get(other);
  }

  /** The classes that have been merged into, in an order that only the equalities decide. */
  public List<List<T>> all() {
    List<List<T>> all = new ArrayList<>();
    classes.forEach(
        (member, equal) -> {
          if (member.equals(equal.get(0))) {
            all.add(Collections.unmodifiableList(equal));
          }
        });
    return all;
  }
}
