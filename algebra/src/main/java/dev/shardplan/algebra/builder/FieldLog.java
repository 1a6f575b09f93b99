package dev.shardplan.algebra.builder;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import dev.shardplan.algebra.Names;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a scope, and of the scopes that joins have grown from it. Each of those is a prefix
 * of this list, so a join neither copies nor indexes its left side again. Only ever appended to,
 * and so as good as immutable.
 */
final class FieldLog {
  /** An index pays only for a long list that is searched often. */
  private static final int FEWEST_INDEXED = 256;

  private static final int SEARCHES_BEFORE_INDEX = 256;

  private final List<Scope.Field> fields;
  private final ListMultimap<String, Integer> positions =
      MultimapBuilder.hashKeys().arrayListValues(1).build();

  /** Of the first fields' folded names. A scan of these is far quicker than one of the names. */
  private int[] hashes = {};

  private int indexed;
  private int searches;

  FieldLog(List<Scope.Field> fields) {
    this.fields = new ArrayList<>(fields);
  }

  synchronized ImmutableList<Scope.Field> prefix(int size) {
    return ImmutableList.copyOf(fields.subList(0, size));
  }

  /**
   * A log of a prefix and more fields: this one, unless another join has already continued the
   * prefix.
   */
  synchronized FieldLog append(int size, List<Scope.Field> more) {
    FieldLog log = size == fields.size() ? this : new FieldLog(fields.subList(0, size));
    log.fields.addAll(more);
    return log;
  }

  /** The fields of a prefix that answer to a name. */
  synchronized List<Scope.Field> named(int size, @Nullable String qualifier, String name) {
    List<Scope.Field> found = new ArrayList<>(1);
    if (size < FEWEST_INDEXED || searches++ < SEARCHES_BEFORE_INDEX) {
      int wanted = Names.fold(name).hashCode();
      int[] known = hashes(size);
      for (int i = 0; i < size; i++) {
        if (known[i] == wanted && fields.get(i).answersTo(qualifier, name)) {
          found.add(fields.get(i));
        }
      }
      return found;
    }
    for (; indexed < size; indexed++) {
      Scope.Field field = fields.get(indexed);
      if (!field.needsQualifier()) {
        positions.put(key(null, field.name()), indexed);
      }
      if (field.qualifier() != null) {
        positions.put(key(field.qualifier(), field.name()), indexed);
      }
    }
    for (int position : positions.get(key(qualifier, name))) {
      if (position < size && fields.get(position).answersTo(qualifier, name)) {
        found.add(fields.get(position));
      }
    }
    return found;
  }

  private int[] hashes(int size) {
    int hashed = hashes.length;
    if (hashed < size) {
      hashes = Arrays.copyOf(hashes, fields.size());
      for (int i = hashed; i < hashes.length; i++) {
        hashes[i] = Names.fold(fields.get(i).name()).hashCode();
      }
    }
    return hashes;
  }

  /** A table answers with or without its schema, so the key has none. */
  private static String key(@Nullable String qualifier, String name) {
    return qualifier == null
        ? Names.fold(name)
        : Names.fold(qualifier.substring(qualifier.lastIndexOf('.') + 1)) + "." + Names.fold(name);
  }
}
