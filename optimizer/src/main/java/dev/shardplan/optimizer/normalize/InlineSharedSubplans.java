package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.math.LongMath;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.PickedValues;
import dev.shardplan.algebra.logical.Project;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Decides which shared subplans become temps. One with a single reader is always inlined. One that
 * could give other rows when run again is never copied. For the rest there are two variants: with
 * temps, and with a copy for each reader, into which that reader's filters can be pushed.
 */
public final class InlineSharedSubplans {
  /** Nested sharing doubles with each level, so past this size the copies are not tried. */
  private static final int MOST_INLINED_OPERATORS = 2_000;

  private InlineSharedSubplans() {}

  static List<LogicalNode> variants(LogicalNode root, boolean hasTemps) {
    if (readers(root).isEmpty()) {
      return List.of(root);
    }
    LogicalNode withTemps = inlineSingleReaders(root);
    Set<LogicalNode> repeatable =
        ImmutableSet.copyOf(
            keepIf(
                readers(withTemps).elementSet(),
                shared -> PickedValues.isRepeatable(shared, withTemps)));
    if (repeatable.isEmpty() || inlinedSize(withTemps, new HashMap<>()) > MOST_INLINED_OPERATORS) {
      return List.of(hasTemps ? withTemps : withoutTemps(withTemps));
    }
    LogicalNode inlined = inline(withTemps, repeatable::contains);
    return hasTemps ? List.of(inlined, withTemps) : List.of(withoutTemps(inlined));
  }

  /** The variant with temps, if the engine has them. */
  static LogicalNode withTemps(LogicalNode root, boolean hasTemps) {
    return hasTemps ? inlineSingleReaders(root) : variants(root, false).get(0);
  }

  private static LogicalNode withoutTemps(LogicalNode root) {
    if (!readers(root).isEmpty()) {
      throw new UnsupportedQueryException(
          "on an engine without temps, a shared subquery that cannot be run again for each reader");
    }
    return root;
  }

  private static LogicalNode inlineSingleReaders(LogicalNode root) {
    Multiset<LogicalNode> readers = readers(root);
    return inline(root, shared -> readers.count(shared) == 1);
  }

  /** Inlines the subplans that read an enclosing row, but for those whose readers must agree. */
  static LogicalNode inlineCorrelated(LogicalNode root) {
    Multiset<LogicalNode> readers = readers(root);
    Map<LogicalNode, Long> sizes = new HashMap<>();
    for (LogicalNode shared : readers.elementSet()) {
      if (readers.count(shared) > 1 && !shared.freeColumns().isEmpty()) {
        Limits.COPIED_OPERATORS.check(
            LongMath.saturatedMultiply(readers.count(shared), inlinedSize(shared, sizes)));
      }
    }
    return inline(
        root,
        shared ->
            !shared.freeColumns().isEmpty()
                && (readers.count(shared) == 1 || PickedValues.isRepeatable(shared, root)));
  }

  /** The shared subplans of which any one reader may get a copy, while the others keep theirs. */
  static Set<LogicalNode> copiable(LogicalNode root) {
    Multiset<LogicalNode> readers = readers(root);
    Map<LogicalNode, Long> sizes = new HashMap<>();
    return ImmutableSet.copyOf(
        keepIf(
            readers.elementSet(),
            shared ->
                readers.count(shared) == 1
                    || (inlinedSize(shared, sizes) <= MOST_INLINED_OPERATORS
                        && PickedValues.isRepeatable(shared, root))));
  }

  private static Multiset<LogicalNode> readers(LogicalNode root) {
    Multiset<LogicalNode> readers = HashMultiset.create();
    countReaders(root, readers);
    return readers;
  }

  private static void countReaders(LogicalNode node, Multiset<LogicalNode> readers) {
    if (!(node instanceof CteReference) || readers.add(node.input(), 1) == 0) {
      node.inputs().forEach(input -> countReaders(input, readers));
    }
  }

  private static long inlinedSize(LogicalNode node, Map<LogicalNode, Long> sizes) {
    Long known = sizes.get(node);
    if (known != null) {
      return known;
    }
    long size = 1;
    for (LogicalNode input : node.inputs()) {
      size = LongMath.saturatedAdd(size, inlinedSize(input, sizes));
    }
    sizes.put(node, size);
    return size;
  }

  /** Gives each reader of the chosen subplans a copy of its own. */
  private static LogicalNode inline(LogicalNode root, Predicate<LogicalNode> isChosen) {
    return inline(root, isChosen, new HashMap<>());
  }

  private static LogicalNode inline(
      LogicalNode node, Predicate<LogicalNode> isChosen, Map<LogicalNode, LogicalNode> kept) {
    if (!(node instanceof CteReference reader)) {
      return node.mapInputs(input -> inline(input, isChosen, kept));
    }
    LogicalNode shared = reader.input();
    if (isChosen.test(shared)) {
      return inline(copyFor(reader), isChosen, kept);
    }
    if (!kept.containsKey(shared)) {
      kept.put(shared, inline(shared, isChosen, kept));
    }
    return reader.withInputs(List.of(kept.get(shared)));
  }

  /** The reader's input with new columns, among them the reader's own. */
  public static LogicalNode copyFor(CteReference reader) {
    Map<Column, Column> copies =
        new HashMap<>(Maps.toMap(reader.input().freeColumns(), column -> column));
    List<Assignment> repeats = new ArrayList<>();
    for (int i = 0; i < reader.sources().size(); i++) {
      Column first = copies.putIfAbsent(reader.sources().get(i), reader.outputs().get(i));
      if (first != null) {
        repeats.add(new Assignment(reader.outputs().get(i), first));
      }
    }
    UnaryOperator<Column> copy = column -> copies.computeIfAbsent(column, Column::copy);
    Mapping mapping =
        new Mapping(
            copy,
            expression -> expression.substitute(Maps.toMap(expression.columns(), copy::apply)));
    return Project.of(copy(reader.input(), mapping, new HashMap<>()), repeats);
  }

  private static LogicalNode copy(
      LogicalNode node, Mapping mapping, Map<LogicalNode, LogicalNode> shared) {
    if (!(node instanceof CteReference reader)) {
      return node.rebuild(mapAll(node.inputs(), input -> copy(input, mapping, shared)), mapping);
    }
    if (reader.input().freeColumns().isEmpty()) {
      return new CteReference(
          reader.input(), reader.name(), reader.sources(), mapping.columns(reader.outputs()));
    }
    // A correlated subplan may read copied columns, so it is copied too: once for all its readers.
    if (!shared.containsKey(reader.input())) {
      shared.put(reader.input(), copy(reader.input(), mapping, shared));
    }
    return reader.rebuild(List.of(shared.get(reader.input())), mapping);
  }
}
