package dev.shardplan.cost;

/**
 * The sizes of a join that is being priced. The search fills one object again and again, so a cost
 * model must not keep it.
 */
public final class JoinShape {
  /** One of the two inputs. */
  public static final class Input {
    private double rows;
    private double width;
    private boolean onEachMachine;

    private Input() {}

    public void set(double allRows, double bytesPerRow, boolean isOnEachMachine) {
      rows = allRows;
      width = bytesPerRow;
      onEachMachine = isOnEachMachine;
    }

    public double rows() {
      return rows;
    }

    /** Bytes a row. */
    public double width() {
      return width;
    }

    /** Whether each machine has all of these rows, while the other input is divided. */
    public boolean isOnEachMachine() {
      return onEachMachine;
    }
  }

  private final Input left = new Input();
  private final Input right = new Input();
  private double outputRows;
  private double pairsTried;

  /** A join of no rows, to be filled in. */
  public JoinShape() {}

  public Input left() {
    return left;
  }

  public Input right() {
    return right;
  }

  public double outputRows() {
    return outputRows;
  }

  public void setOutputRows(double rows) {
    outputRows = rows;
  }

  /** Of a join with keys and other conditions, the pairs that agree on the keys; else 0. */
  public double pairsTried() {
    return pairsTried;
  }

  public void setPairsTried(double pairs) {
    pairsTried = pairs;
  }
}
