package dev.shardplan.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.cluster.adapter.ScanRequest;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.Subplan;
import dev.shardplan.cluster.adapter.TableFactory;
import dev.shardplan.cluster.adapter.TranslatableTable;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A source that was written before limits were pushed is never shown one. */
class PushedLimitsTest {
  private static final class Earlier implements TranslatableTable, TableFactory {
    @Override
    public String type() {
      return "earlier";
    }

    @Override
    public ScannableTable create(SourceDefinition source) {
      return this;
    }

    @Override
    public Object database() {
      return this;
    }

    @Override
    public boolean takes(Expression condition, Map<Column, Integer> positions) {
      return false;
    }

    @Override
    public Stream<Object[]> scan() {
      return Stream.of(3L, 1L, 2L).map(value -> new Object[] {value});
    }

    @Override
    public Stream<Object[]> scan(ScanRequest request) {
      return scan();
    }

    @Override
    public Optional<ScannableTable> translate(Subplan subplan) {
      throw new IllegalStateException("unknown: " + subplan.root().operator());
    }
  }

  @Test
  void theExecutorTakesItsFirstRows() {
    Cluster cluster =
        Cluster.parse(
            """
        {"machines": [{"name": "m"}], "tables": [{"name": "t", "rows": 1e6,
          "columns": [{"name": "k", "type": "bigint"}], "source": {"type": "earlier"}}]}""",
            Adapters.builtIn().with(new Earlier()));
    assertThat(Sources.run(cluster, "SELECT k FROM t ORDER BY k LIMIT 2"))
        .containsExactly("1", "2");
  }
}
