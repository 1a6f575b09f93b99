package dev.shardplan.cluster;

import com.google.common.io.Resources;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.cluster.adapter.Schema;
import dev.shardplan.cluster.adapter.SchemaFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** Cluster states for tests. JSON is written with single quotes. */
final class States {
  /** Found through META-INF/services. */
  public static final class EmptySchemas implements SchemaFactory {
    @Override
    public String type() {
      return "empty";
    }

    @Override
    public Schema create(JsonInput json, Path directory) {
      return new Schema() {};
    }
  }

  private States() {}

  static Cluster parse(String json) {
    return Cluster.parse(json.replace('\'', '"'));
  }

  /** A table of the columns k and price, on the machines m-1 to m-3. */
  static ClusterTable table(String fields) {
    return parse(
            "{'machines': [{'name': 'm', 'count': 3}], 'tables': [{'name': 't', 'columns': [{'name': 'k', 'type': 'int'}, {'name': 'price', 'type': 'decimal(5,2)'}], "
                + fields
                + "}]}")
        .tables()
        .get(0);
  }

  static String resource(String name) {
    try {
      return Resources.toString(Resources.getResource(Cluster.class, name), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Cluster everyField() {
    return Cluster.parse(resource("every-field.json"));
  }
}
