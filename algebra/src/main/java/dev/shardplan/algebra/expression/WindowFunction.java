package dev.shardplan.algebra.expression;

import org.jspecify.annotations.Nullable;

/** A function of a row's place in its sorted partition, such as a rank. */
public record WindowFunction(String name, Signature signature, Body body)
    implements FunctionDefinition {
  /** Computes the value for one row. */
  @FunctionalInterface
  public interface Body {
    @Nullable Object apply(Position position);
  }

  /** A row within its partition. Rows count from 0, and ends are exclusive. */
  public interface Position {
    int row();

    int partitionSize();

    /** The first row that ties with this one in the window's order. */
    int peersStart();

    int peersEnd();

    /** How many groups of tied rows come before this row's. */
    int peerGroup();

    int frameStart();

    int frameEnd();

    /** How many rows lie between those two, and are not excluded. */
    default int frameSize() {
      return frameEnd() - frameStart();
    }

    /** One of those rows, by its place among them. */
    default int frameRow(int index) {
      return frameStart() + index;
    }

    /** The call's arguments, evaluated on any row of the partition. */
    Arguments argumentsAt(int row);
  }

  @Override
  public String toString() {
    return name;
  }
}
