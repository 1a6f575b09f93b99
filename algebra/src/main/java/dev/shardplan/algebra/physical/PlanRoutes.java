package dev.shardplan.algebra.physical;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.expression.ParameterValues;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Binds one generic plan many times, as {@link Plan#bind} does. Its route rests only on the shards
 * that its scans read, so it is found once for each choice of them. Thread-safe.
 */
public final class PlanRoutes {
  /** Lists of keys can choose more sets of shards than are worth keeping. */
  private static final int MOST_ROUTES = 1024;

  private final Plan generic;
  private final boolean readsClock;

  /** The scans whose shards may rest on the values. */
  private final ImmutableList<Operator.Scan> scans;

  private final Map<List<@Nullable BitSet>, Plan> routes = new ConcurrentHashMap<>();

  public PlanRoutes(Plan generic) {
    this.generic = generic;
    this.readsClock = Iterables.any(generic.unbound(), Parameter::isClock);
    this.scans =
        generic.nodes().stream()
            .map(PhysicalNode::operator)
            .filter(Operator.Scan.class::isInstance)
            .map(Operator.Scan.class::cast)
            .filter(scan -> scan.table().shardCount() > 1 && scan.filter().hasParameters())
            .collect(ImmutableList.toImmutableList());
  }

  public Plan generic() {
    return generic;
  }

  public Plan bind(ParameterValues values) {
    // A write's route rests on the rows that it lists too.
    if (generic.result().root().operator() instanceof Sink.Write) {
      return generic.bind(values);
    }
    OperatorBinding binding = new OperatorBinding(readsClock ? values.started() : values);
    List<Expression> filters = mapAll(scans, scan -> binding.condition(scan.filter()));
    List<@Nullable BitSet> shards = new ArrayList<>(scans.size());
    for (int i = 0; i < scans.size(); i++) {
      shards.add(scans.get(i).table().shardsRead(scans.get(i).positions(), filters.get(i)));
    }
    return ShardRouting.unrouted(
        routeFor(shards),
        operator -> {
          int i = indexOf(operator);
          return i < 0
              ? binding.of(operator)
              : ((Operator.Scan) operator).withFilter(filters.get(i));
        });
  }

  private Plan routeFor(List<@Nullable BitSet> shards) {
    Plan route = routes.get(shards);
    if (route == null) {
      route =
          ShardRouting.of(
              generic,
              operator -> {
                int i = indexOf(operator);
                return i < 0
                    ? operator
                    : ShardRouting.pruned((Operator.Scan) operator, shards.get(i));
              });
      if (routes.size() < MOST_ROUTES) {
        routes.put(shards, route);
      }
    }
    return route;
  }

  /** A routed scan is another object, with the same table, columns and filter. */
  private int indexOf(Operator operator) {
    if (operator instanceof Operator.Scan scan) {
      for (int i = 0; i < scans.size(); i++) {
        Operator.Scan known = scans.get(i);
        if (known.filter() == scan.filter()
            && known.positions() == scan.positions()
            && known.table() == scan.table()) {
          return i;
        }
      }
    }
    return -1;
  }
}
