package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.cluster.ScanBelowFilter;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells a scan what the runtime filters above it have collected, so that it reads less. */
final class RuntimeKeys {
  /** More keys than this are in nearly every shard, and only their least and greatest are kept. */
  private static final int MOST_KEYS = 10_000;

  /** For each scan that is being opened, what its rows must pass to be of any use. */
  private final Map<PhysicalNode, Expression> wanted = new IdentityHashMap<>();

  Expression wantedOf(PhysicalNode scan) {
    return wanted.getOrDefault(scan, Literal.TRUE);
  }

  /** How a join opens its inputs. It reads its build side to the end before it opens the other. */
  Function<PhysicalNode, Stream<Row>> opening(
      PhysicalNode join, Function<PhysicalNode, Stream<Row>> open) {
    ScanBelowFilter scan = ScanBelowFilter.of(join).orElse(null);
    if (scan == null || ((Operator.Join) join.operator()).build() != Operator.Side.RIGHT) {
      return open;
    }
    Keys keys =
        new Keys(
            scan.test(),
            scan.test().isEquality()
                && ((Operator.Scan) scan.node().operator())
                    .lookupKeys()
                    .containsAll(scan.test().left().columns()));
    UnaryOperator<@Nullable Object[]> key =
        Layout.of(join.inputs().get(1)).computing(List.of(scan.test().right()));
    return input -> {
      if (input != join.input()) {
        return open.apply(input).peek(row -> keys.add(key.apply(row.values())[0]));
      }
      Expression before = wantedOf(scan.node());
      wanted.put(scan.node(), Junction.and(before, keys.condition()));
      try {
        return open.apply(input);
      } finally {
        wanted.put(scan.node(), before);
      }
    };
  }

  /** The keys of all machines together. */
  private static final class Keys {
    private final Comparison test;
    private final boolean areLookedUp;
    private final NavigableSet<Object> values = new TreeSet<>(Values.ORDER);
    private boolean areAll = true;

    /** Keys that will be looked up in an index are all kept. */
    Keys(Comparison test, boolean areLookedUp) {
      this.test = test;
      this.areLookedUp = areLookedUp;
    }

    void add(@Nullable Object value) {
      if (value != null && values.add(value) && values.size() > MOST_KEYS && !areLookedUp) {
        areAll = false;
        values.remove(values.higher(values.first()));
      }
    }

    Expression condition() {
      if (values.isEmpty()) {
        return Literal.FALSE;
      }
      if (areLookedUp) {
        return new InList(test.left(), mapAll(values, this::literal));
      }
      return switch (test.comparator()) {
        case GT, GTE -> against(test.comparator(), values.first());
        case LT, LTE -> against(test.comparator(), values.last());
        // A source may take the two bounds where the list is too long for it.
        default ->
            Junction.and(
                List.of(
                    against(Comparison.Comparator.GTE, values.first()),
                    against(Comparison.Comparator.LTE, values.last()),
                    areAll
                        ? new InList(test.left(), mapAll(values, this::literal))
                        : Literal.TRUE));
      };
    }

    private Expression against(Comparison.Comparator comparator, Object value) {
      return new Comparison(comparator, test.left(), literal(value));
    }

    private Literal literal(Object value) {
      return new Literal(value, test.right().type());
    }
  }
}
