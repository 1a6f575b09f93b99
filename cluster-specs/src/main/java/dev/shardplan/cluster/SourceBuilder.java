package dev.shardplan.cluster;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.TableFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Describes where the rows of a table or of one shard are. */
public final class SourceBuilder {
  private final ObjectNode json;
  private final @Nullable ScannableTable object;

  private SourceBuilder(String type, @Nullable ScannableTable object) {
    this.json = Json.typed(type);
    this.object = object;
  }

  /** A source that the {@link TableFactory} of this type reads. */
  public static SourceBuilder ofType(String type) {
    return new SourceBuilder(type, null);
  }

  /** Your own object. A saved state only marks its place, and can be planned but not run. */
  public static SourceBuilder of(ScannableTable rows) {
    return new SourceBuilder(ObjectSources.TYPE, rows);
  }

  public static SourceBuilder jdbc(String url) {
    return ofType("jdbc").with("url", url);
  }

  public static SourceBuilder file(Path path) {
    return ofType("file").with("path", path.toString());
  }

  /** Rows that the state itself holds, each with its values in the order of the columns. */
  public static SourceBuilder inline(List<? extends List<?>> rows) {
    return ofType("inline").with("rows", rows);
  }

  /** Sets a field, such as {@code user}, to a text, a number, a boolean, a list or a map. */
  @CanIgnoreReturnValue
  public SourceBuilder with(String field, Object value) {
    json.set(field, JavaJson.value(value));
    return this;
  }

  /** The source of a shard or of the whole table, whose object goes into the map. */
  ObjectNode toJson(int shard, Map<Integer, ScannableTable> objects) {
    if (object == null) {
      return json.deepCopy();
    }
    objects.put(shard, object);
    return shard == ObjectSources.WHOLE_TABLE
        ? json.deepCopy()
        : json.deepCopy().put("shard", shard);
  }
}
