package dev.shardplan.embedded;

import org.jspecify.annotations.Nullable;

/** A row and the machine that it is on. The values never change, so rows may share them. */
@SuppressWarnings("ArrayRecordComponent")
record Row(int machine, @Nullable Object[] values) {
  Row with(@Nullable Object[] others) {
    return others == values ? this : new Row(machine, others);
  }

  Row on(int other) {
    return other == machine ? this : new Row(other, values);
  }
}
