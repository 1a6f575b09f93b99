package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.optimizer.normalize.InlineSharedSubplans;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One of several readings of a subplan. A table is scanned again; anything else is shared, so that
 * all readers see the same rows.
 *
 * @param mapping from the subplan's columns to this reader's
 */
record Reader(LogicalNode node, Mapping mapping) {
  /** Under new columns. */
  static Reader of(LogicalNode rows) {
    CteReference reference = CteReference.fresh(rows, "rows", rows.columns().asList());
    Map<Column, Column> columns = new HashMap<>();
    Streams.forEachPair(reference.sources().stream(), reference.outputs().stream(), columns::put);
    return new Reader(
        isPlainRead(rows) ? InlineSharedSubplans.copyFor(reference) : reference,
        Mapping.renaming(columns));
  }

  /** Under its own columns, which only one reader may have. */
  static LogicalNode original(LogicalNode rows) {
    return isPlainRead(rows)
        ? rows
        : new CteReference(rows, "rows", rows.columns().asList(), rows.columns().asList());
  }

  private static boolean isPlainRead(LogicalNode node) {
    return node instanceof Scan
        || node instanceof InlineRows
        || node instanceof CteReference
        || ((node instanceof Filter
                || node instanceof Project
                || (node instanceof SetOperation union && union.isBagUnion()))
            && !node.isVolatile()
            && Iterables.all(node.inputs(), Reader::isPlainRead));
  }

  /**
   * Its rows, with a NULL in each of the other columns, as a branch of a union with these outputs.
   */
  Branch padded(LogicalNode rows, Set<Column> own, List<Column> outputs) {
    List<Assignment> nulls = new ArrayList<>();
    List<Column> sources = new ArrayList<>();
    for (Column output : outputs) {
      if (!own.contains(output)) {
        nulls.add(new Assignment(output.copy(), new Literal(null, output.type())));
      }
      sources.add(
          own.contains(output) ? mapping.column(output) : nulls.get(nulls.size() - 1).column());
    }
    return new Branch(Project.of(rows, nulls), sources);
  }

  /** An input of a union. */
  record Branch(LogicalNode rows, List<Column> sources) {
    static LogicalNode union(List<Branch> branches, List<Column> outputs) {
      return SetOperation.unionAll(
          mapAll(branches, Branch::rows), mapAll(branches, Branch::sources), outputs);
    }
  }

  /** Renames the columns of both. */
  Mapping and(Reader other) {
    return new Mapping(
        column -> other.mapping.column(mapping.column(column)),
        expression -> other.mapping.expression(mapping.expression(expression)));
  }
}
