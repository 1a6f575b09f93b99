package dev.shardplan.algebra.type;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values of a struct's fields, in their order. Its type has their names. */
public record Struct(List<@Nullable Object> values) {
  public Struct {
    values = Collections.unmodifiableList(new ArrayList<>(values));
  }

  @Override
  public String toString() {
    return Values.toText(this);
  }
}
