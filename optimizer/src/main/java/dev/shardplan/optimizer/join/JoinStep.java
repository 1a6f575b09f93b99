package dev.shardplan.optimizer.join;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.JoinAlgorithm;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.JoinShape;
import dev.shardplan.cost.Meter;
import dev.shardplan.cost.PriceFloor;
import dev.shardplan.cost.Spread;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.optimizer.physical.KeyMatches;
import java.util.Arrays;
import java.util.EnumSet;
import org.jspecify.annotations.Nullable;

/**
 * The join of two given sub-joins: its kind, its keys and its best local algorithm. One object is
 * pointed at each pair in turn, by the search and again when the winner is built.
 */
final class JoinStep {
  private final JoinBlock block;
  private final JoinKeys keys;
  private final JoinGraph graph;
  private final CostModel model;
  private final PriceFloor floor;
  final boolean hasHash;
  private final boolean hasMerge;
  private final boolean hasNestedLoop;
  private final EnumSet<JoinKind> buildLeft;
  private final JoinShape shape = new JoinShape();

  /** The attached members whose join has no key, but a test that can be hashed. */
  private long hashableTests;

  /** The attached members whose join gives other rows each time, so that copies would differ. */
  private long volatileJoins;

  /** For each predicate that is no key, the members that it reads. */
  private final long[] residuals;

  /** The values of each class, once they have been asked for. */
  private final double[] values;

  private final boolean[] ordered;
  private boolean canMerge;

  JoinKind kind = JoinKind.INNER;

  /** The attached member whose join this is, or {@link JoinGraph#INNER}. */
  int attached;

  int keyCount;
  private final int[] leftClasses;
  private final int[] rightClasses;

  /** For each key, its edge, or null if it is a class of equal columns. */
  private final JoinKeys.@Nullable Edge[] edges;

  SubJoin left;
  SubJoin right;
  long members;

  /** No price of this join is less than this, divided by the cores that run it. */
  double leastWork;

  double outputRows;

  /**
   * The keys that are classes of equal columns and have a bit. As a rule these are all the keys.
   */
  private long sharedClasses;

  /** The last spread and price with no side, the left or the right copied. */
  private final @Nullable Spread[] pricedSpreads = new Spread[3];

  private final double[] prices = new double[3];
  private int pricedSlots;

  /** What {@link #chooseAlgorithm} last found cheapest. */
  JoinAlgorithm algorithm = JoinAlgorithm.HASH;

  Side build = Side.RIGHT;
  private double least;

  @SuppressWarnings("NullAway.Init") // The inputs are set by pointAt.
  JoinStep(JoinBlock block, JoinKeys keys, JoinGraph graph, CostModel model, Engine engine) {
    this.graph = graph;
    hasHash = engine.joins().contains(JoinAlgorithm.HASH);
    hasMerge = engine.joins().contains(JoinAlgorithm.MERGE);
    hasNestedLoop = engine.joins().contains(JoinAlgorithm.NESTED_LOOP);
    buildLeft = Sets.newEnumSet(engine.buildLeft(), JoinKind.class);
    this.block = block;
    this.keys = keys;
    this.model = model;
    floor = model.floor();
    int most = keys.equalMembers.length + keys.innerEdges.length;
    for (int member = 0; member < block.members().size(); member++) {
      most = Math.max(most, keys.attachedEdges[member].length);
      Join join = block.members().get(member).attachment();
      if (join != null) {
        hashableTests |= keys.oriented(join.test(), 1L << member) != null ? 1L << member : 0;
        volatileJoins |=
            join.condition().isVolatile() || join.test().isVolatile() ? 1L << member : 0;
      }
    }
    leftClasses = new int[most];
    rightClasses = new int[most];
    edges = new JoinKeys.Edge[most];
    values = new double[keys.count()];
    residuals =
        Longs.toArray(
            mapAll(
                keepIf(
                    block.predicates(),
                    predicate ->
                        !Iterables.any(
                            Arrays.asList(keys.innerEdges), edge -> edge.equality() == predicate)),
                block::membersOf));
    ordered = new boolean[keys.count()];
    for (int number = 0; number < ordered.length; number++) {
      ordered[number] = keys.expressions(number).get(0).type().isOrdered();
    }
  }

  void pointAt(SubJoin leftInput, SubJoin rightInput, double rows) {
    left = leftInput;
    right = rightInput;
    members = left.members | right.members;
    outputRows = rows;
    attached = graph.joinOf(left.members, right.members);
    keyCount = 0;
    pricedSlots = 0;
    sharedClasses = 0;
    canMerge = hasMerge;
    if (attached == JoinGraph.INNER) {
      kind = JoinKind.INNER;
      addInnerKeys(left.members, right.members);
    } else {
      kind = attachment().kind();
      for (JoinKeys.Edge edge : keys.attachedEdges[attached]) {
        addKey(edge.leftClass(), edge.rightClass(), edge);
      }
    }
    leastWork = hasHash && keyCount > 0 ? floor.joinWork(left.rows + right.rows, rows) : 0;
  }

  private void addInnerKeys(long leftMembers, long rightMembers) {
    sharedClasses = left.openClasses & right.openClasses;
    for (long shared = sharedClasses; shared != 0; shared &= shared - 1) {
      addKey(Long.numberOfTrailingZeros(shared), Long.numberOfTrailingZeros(shared), null);
    }
    long[] equal = keys.equalMembers;
    for (int number = JoinKeys.CLASSES_WITH_A_BIT; number < equal.length; number++) {
      if ((equal[number] & leftMembers) != 0 && (equal[number] & rightMembers) != 0) {
        addKey(number, number, null);
      }
    }
    for (JoinKeys.Edge edge : keys.innerEdges) {
      if ((edge.leftMembers() & ~leftMembers) == 0 && (edge.rightMembers() & ~rightMembers) == 0) {
        addKey(edge.leftClass(), edge.rightClass(), edge);
      } else if ((edge.leftMembers() & ~rightMembers) == 0
          && (edge.rightMembers() & ~leftMembers) == 0) {
        addKey(edge.rightClass(), edge.leftClass(), edge);
      }
    }
  }

  private void addKey(int leftClass, int rightClass, JoinKeys.@Nullable Edge edge) {
    leftClasses[keyCount] = leftClass;
    rightClasses[keyCount] = rightClass;
    edges[keyCount++] = edge;
    canMerge &= ordered[leftClass];
  }

  Join attachment() {
    return requireNonNull(block.members().get(attached).attachment());
  }

  boolean isVolatile() {
    return attached != JoinGraph.INNER && (volatileJoins & 1L << attached) != 0;
  }

  /**
   * Where the other input must be to meet a side in this keyed distribution; null if a key is not
   * equated.
   */
  @Nullable MemoDistribution beside(MemoDistribution distribution, Side side) {
    if ((distribution.classBits & ~sharedClasses) == 0) {
      return distribution;
    }
    return keyCount == Long.bitCount(sharedClasses) ? null : besideByOtherKeys(distribution, side);
  }

  private @Nullable MemoDistribution besideByOtherKeys(MemoDistribution distribution, Side side) {
    MemoDistribution other = distribution.root;
    for (int number : distribution.classes) {
      int key = indexOf(side, number);
      if (key < 0) {
        return null;
      }
      other = other.then((side == Side.LEFT ? rightClasses : leftClasses)[key]);
    }
    return other;
  }

  /** The first key that has this class on the side, or -1. */
  int indexOf(Side side, int number) {
    int[] classes = side == Side.LEFT ? leftClasses : rightClasses;
    for (int key = 0; key < keyCount; key++) {
      if (classes[key] == number) {
        return key;
      }
    }
    return -1;
  }

  /** Where a side is when it is hashed to a target on all of its keys. */
  MemoDistribution onAllKeys(MemoDistribution target, Side side) {
    int[] classes = side == Side.LEFT ? leftClasses : rightClasses;
    MemoDistribution distribution = target.then(classes[0]);
    for (int key = 1; key < keyCount; key++) {
      distribution = distribution.then(classes[key]);
    }
    return distribution;
  }

  /** Whether something above this join could use rows that are hashed on all of one side's keys. */
  boolean hasUsefulKeys() {
    return areUseful(leftClasses) || areUseful(rightClasses);
  }

  private boolean areUseful(int[] classes) {
    for (int key = 0; key < keyCount; key++) {
      if ((keys.users(classes[key]) & ~members) == 0 && !keys.isNeededAbove(classes[key])) {
        return false;
      }
    }
    return true;
  }

  /** The shares of the machines that join the inputs: those of the larger, if its key is skewed. */
  Spread spreadAt(MemoDistribution leftAt, MemoDistribution rightAt) {
    if (leftAt.isReplicated || rightAt.isReplicated) {
      return (leftAt.isReplicated ? rightAt : leftAt).partitioning.spread();
    }
    return (left.rows >= right.rows ? leftAt.loadOf(left.members) : rightAt.loadOf(right.members))
        .partitioning.spread();
  }

  /** The least price of joining on each machine. */
  double price(Spread on, @Nullable Side copied) {
    int slot = copied == null ? 0 : copied == Side.LEFT ? 1 : 2;
    if ((pricedSlots >> slot & 1) == 0 || pricedSpreads[slot] != on) {
      chooseAlgorithm(on, copied);
      pricedSlots |= 1 << slot;
      pricedSpreads[slot] = on;
      prices[slot] = least;
    }
    return prices[slot];
  }

  /** Sets the algorithm and its build side, which must be the copied one if there is any. */
  void chooseAlgorithm(Spread on, @Nullable Side copied) {
    shape.left().set(left.rows, left.width, copied == Side.LEFT);
    shape.right().set(right.rows, right.width, copied == Side.RIGHT);
    shape.setOutputRows(outputRows);
    shape.setPairsTried(
        keyCount > 0 && hasResidual() ? left.rows * right.rows * matchingFraction() : 0);
    boolean hashes =
        hasHash
            && (keyCount > 0
                || (attached != JoinGraph.INNER && (hashableTests & 1L << attached) != 0));
    boolean isSymmetric =
        kind == JoinKind.INNER || (keyCount > 0 && !kind.hasTest() && kind != JoinKind.SINGLE);
    JoinAlgorithm usual = hashes ? JoinAlgorithm.HASH : JoinAlgorithm.NESTED_LOOP;
    least = Double.POSITIVE_INFINITY;
    if (copied != Side.LEFT && (hashes || hasNestedLoop)) {
      consider(on, usual, Side.RIGHT);
    }
    if (copied != Side.RIGHT
        && (hashes || hasNestedLoop)
        && isSymmetric
        && buildLeft.contains(kind)) {
      consider(on, usual, Side.LEFT);
    }
    if (copied == null && isSymmetric && keyCount > 0 && canMerge) {
      consider(on, JoinAlgorithm.MERGE, Side.RIGHT);
    }
  }

  private boolean hasResidual() {
    if (attached != JoinGraph.INNER) {
      return Junction.conjuncts(attachment().condition()).size() > keyCount;
    }
    for (long read : residuals) {
      if ((read & ~members) == 0 && (read & ~left.members) != 0 && (read & ~right.members) != 0) {
        return true;
      }
    }
    return false;
  }

  private double matchingFraction() {
    double fraction = 1;
    for (int key = 0; key < keyCount; key++) {
      fraction /= Math.max(valuesOf(leftClasses[key]), valuesOf(rightClasses[key]));
    }
    return fraction;
  }

  private double valuesOf(int number) {
    if (values[number] == 0) {
      values[number] = KeyMatches.valuesOf(keys.expressions(number).get(0), block);
    }
    return values[number];
  }

  private void consider(Spread on, JoinAlgorithm other, Side otherBuild) {
    double price = model.join(on, shape, other, otherBuild, Meter.NONE);
    if (price < least) {
      least = price;
      algorithm = other;
      build = otherBuild;
    }
  }

  Operator.JoinKey key(int index) {
    JoinKeys.Edge edge = edges[index];
    if (edge == null) {
      return new Operator.JoinKey(
          keys.representative(leftClasses[index], left.members),
          keys.representative(leftClasses[index], right.members),
          false);
    }
    Operator.JoinKey key = edge.key();
    return (edge.leftMembers() & left.members) != 0
        ? key
        : new Operator.JoinKey(/* left= */ key.right(), /* right= */ key.left(), key.nullsMatch());
  }

  boolean isKey(Expression conjunct) {
    for (int index = 0; index < keyCount; index++) {
      JoinKeys.Edge edge = edges[index];
      if (edge != null && edge.equality() == conjunct) {
        return true;
      }
    }
    return false;
  }
}
