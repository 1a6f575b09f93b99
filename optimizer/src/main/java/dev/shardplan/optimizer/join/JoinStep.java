package dev.shardplan.optimizer.join;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.JoinAlgorithm;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.JoinShape;
import dev.shardplan.cost.Meter;
import dev.shardplan.cost.Spread;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.optimizer.distribution.Candidate;
import java.util.EnumSet;
import org.jspecify.annotations.Nullable;

/**
 * The join of two given sub-joins: its kind, its keys and its best local algorithm. One object is
 * pointed at each pair in turn, by the search and again when the winner is built.
 */
final class JoinStep {
  private final JoinBlock block;
  private final JoinKeys keys;
  private final CostModel model;
  private final boolean hasHash;
  private final boolean hasMerge;
  private final boolean hasNestedLoop;
  private final EnumSet<JoinKind> buildLeft;
  private final JoinShape shape = new JoinShape();

  /** The attached members whose join has no key, but a test that can be hashed. */
  private long hashableTests;

  /** The attached members whose join gives other rows each time, so that copies would differ. */
  private long volatileJoins;

  private final boolean[] ordered;
  private boolean canMerge;

  JoinKind kind = JoinKind.INNER;

  /** The attached member whose join this is, or {@link JoinGraph#INNER}. */
  int attached;

  int keyCount;
  final int[] leftClasses;
  final int[] rightClasses;

  /** For each key, its edge, or null if it is a class of equal columns. */
  private final JoinKeys.@Nullable Edge[] edges;

  private long leftMembers;
  private long rightMembers;

  /** What {@link #price} last found cheapest. */
  JoinAlgorithm algorithm = JoinAlgorithm.HASH;

  Side build = Side.RIGHT;
  private double least;

  JoinStep(JoinBlock block, JoinKeys keys, CostModel model, Engine engine) {
    hasHash = engine.joins().contains(JoinAlgorithm.HASH);
    hasMerge = engine.joins().contains(JoinAlgorithm.MERGE);
    hasNestedLoop = engine.joins().contains(JoinAlgorithm.NESTED_LOOP);
    buildLeft = Sets.newEnumSet(engine.buildLeft(), JoinKind.class);
    this.block = block;
    this.keys = keys;
    this.model = model;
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
    ordered = new boolean[keys.count()];
    for (int number = 0; number < ordered.length; number++) {
      ordered[number] = keys.expressions(number).get(0).type().isOrdered();
    }
  }

  void pointAt(SubJoin left, SubJoin right, int attachedMember, double outputRows) {
    attached = attachedMember;
    leftMembers = left.members;
    rightMembers = right.members;
    keyCount = 0;
    canMerge = hasMerge;
    shape.left().set(left.rows, left.width, false);
    shape.right().set(right.rows, right.width, false);
    shape.setOutputRows(outputRows);
    if (attached != JoinGraph.INNER) {
      kind = attachment().kind();
      for (JoinKeys.Edge edge : keys.attachedEdges[attached]) {
        addKey(edge.leftClass(), edge.rightClass(), edge);
      }
      return;
    }
    kind = JoinKind.INNER;
    long[] equal = keys.equalMembers;
    for (int number = 0; number < equal.length; number++) {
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
   * Where the other input must be to meet rows in this keyed place; null if a key is not equated.
   */
  @Nullable Place across(Place place, int[] ownClasses, int[] otherClasses) {
    Place other = place.root;
    for (int number : place.classes) {
      int key = indexOf(ownClasses, number);
      if (key < 0) {
        return null;
      }
      other = other.then(otherClasses[key]);
    }
    return other;
  }

  int indexOf(int[] classes, int number) {
    for (int key = 0; key < keyCount; key++) {
      if (classes[key] == number) {
        return key;
      }
    }
    return -1;
  }

  /** The side that each machine has in full while the other is divided, or null if neither. */
  static @Nullable Side copiedSide(Place leftAt, Place rightAt) {
    return leftAt.isReplicated == rightAt.isReplicated
        ? null
        : leftAt.isReplicated ? Side.LEFT : Side.RIGHT;
  }

  /** The least price of joining on each machine. A copied side must be the one that is built. */
  @CanIgnoreReturnValue
  double price(Spread on, @Nullable Side copied) {
    shape.left().set(shape.left().rows(), shape.left().width(), copied == Side.LEFT);
    shape.right().set(shape.right().rows(), shape.right().width(), copied == Side.RIGHT);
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
    return least;
  }

  private void consider(Spread on, JoinAlgorithm other, Side otherBuild) {
    double price = model.join(on, shape, other, otherBuild, Meter.NONE);
    if (price < least) {
      least = price;
      algorithm = other;
      build = otherBuild;
    }
  }

  /** What {@link #price} last found, in a form that outlasts this object's next use. */
  Candidate.Price lastPrice(Spread on) {
    return fixedPrice(
        on,
        algorithm,
        build,
        shape.left().isOnEachMachine()
            ? Side.LEFT
            : shape.right().isOnEachMachine() ? Side.RIGHT : null,
        model);
  }

  static Candidate.Price fixedPrice(
      Spread on, JoinAlgorithm algorithm, Side build, @Nullable Side copied, CostModel model) {
    return (inputs, output, meter) -> {
      JoinShape sizes = new JoinShape();
      sizes
          .left()
          .set(inputs.get(0).output().rows(), inputs.get(0).output().width(), copied == Side.LEFT);
      sizes
          .right()
          .set(inputs.get(1).output().rows(), inputs.get(1).output().width(), copied == Side.RIGHT);
      sizes.setOutputRows(output.rows());
      return model.join(on, sizes, algorithm, build, meter);
    };
  }

  Operator.JoinKey key(int index) {
    JoinKeys.Edge edge = edges[index];
    if (edge == null) {
      return new Operator.JoinKey(
          keys.representative(leftClasses[index], leftMembers),
          keys.representative(leftClasses[index], rightMembers),
          false);
    }
    Operator.JoinKey key = edge.key();
    return (edge.leftMembers() & leftMembers) != 0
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
