package dev.shardplan.algebra.logical;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.Typing;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A recursive union: the rows of the anchor, and then those of the step, round after round until
 * one gives no row. The step reads the rows of the round before as a {@link WorkingTable}.
 */
public final class Recursion extends LogicalNode {
  /** Ties a recursion to its working table. It is equal only to itself. */
  public static final class Label {
    private final String name;

    public Label(String name) {
      this.name = name;
    }

    @Override
    public String toString() {
      return name;
    }
  }

  private final Label label;
  private final boolean all;
  private final SetOperation union;

  /**
   * The union has the anchor and the step as its inputs.
   *
   * @param all whether to keep a row that has been given before
   */
  public Recursion(Label label, boolean all, SetOperation union) {
    super(union.inputs());
    checkArgument(
        union.isBagUnion() && union.inputs().size() == 2, "a recursion has an anchor and a step");
    if (!all) {
      union.outputs().forEach(column -> Typing.checkEquality(column, "take distinct values of"));
    }
    this.label = label;
    this.all = all;
    this.union = union;
  }

  public Label label() {
    return label;
  }

  public boolean all() {
    return all;
  }

  public LogicalNode anchor() {
    return input();
  }

  public LogicalNode step() {
    return inputs().get(1);
  }

  /** Pairs the columns of the anchor and of the step with those of the result. */
  public SetOperation union() {
    return union;
  }

  /** The recursions around a subplan whose working tables it reads. */
  public static Set<Label> readBy(LogicalNode root) {
    Set<Label> read = new HashSet<>();
    for (LogicalNode node : Subplans.nodes(root)) {
      if (node instanceof WorkingTable table) {
        read.add(table.label());
      } else if (node instanceof Recursion recursion) {
        read.remove(recursion.label);
      }
    }
    return read;
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new Recursion(label, all, (SetOperation) union.rebuild(newInputs, mapping));
  }

  @Override
  public List<? extends Expression> expressions() {
    return union.expressions();
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.recursion(this);
  }

  @Override
  List<?> definition() {
    return List.of(label, all, union.definition());
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    return union.columns();
  }
}
