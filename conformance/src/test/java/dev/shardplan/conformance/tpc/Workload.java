package dev.shardplan.conformance.tpc;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Joiner;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.Names;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.conformance.Reference;
import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A benchmark: its queries and cluster state, read in place, and its data generator. */
enum Workload {
  TPCH(22) {
    @Override
    Stream<String> lines(String table, double scale) {
      return Streams.stream(TpchTable.getTable(table).createGenerator(scale, 1, 1))
          .map(TpchEntity::toLine);
    }
  },

  TPCDS(99) {
    @Override
    Stream<String> lines(String table, double scale) {
      io.trino.tpcds.Table generated = io.trino.tpcds.Table.getTable(table);
      Session session = Session.getDefaultSession().withScale(scale).withTable(generated);
      return Streams.stream(Results.constructResults(generated, session))
          .filter(rows -> !rows.isEmpty())
          .map(rows -> Joiner.on('|').useForNull("").join(rows.get(0)) + "|");
    }

    /** This table has 1.9 million rows at any scale, and queries reach it only by these keys. */
    @Override
    void trim(Reference data) throws SQLException {
      data.execute(
          """
          DELETE FROM customer_demographics WHERE NOT EXISTS (SELECT 1 FROM (
            SELECT c_current_cdemo_sk FROM customer UNION SELECT ss_cdemo_sk FROM store_sales
            UNION SELECT cs_bill_cdemo_sk FROM catalog_sales UNION SELECT sr_cdemo_sk FROM store_returns
            UNION SELECT wr_refunded_cdemo_sk FROM web_returns UNION SELECT wr_returning_cdemo_sk FROM web_returns
          ) AS used (key) WHERE key = cd_demo_sk)""");
    }
  };

  private final int count;

  Workload(int count) {
    this.count = count;
  }

  /** A table's rows, with a bar after each value and nothing for NULL. */
  abstract Stream<String> lines(String table, double scale);

  /** Removes generated rows that no query can reach. */
  void trim(Reference data) throws SQLException {}

  /** The state with the statistics of scale factor 1000, and no sources. */
  Cluster cluster() {
    return Cluster.load(folder().resolve("cluster.json"));
  }

  List<String> queryNames() {
    return IntStream.rangeClosed(1, count).mapToObj("q%02d"::formatted).toList();
  }

  String sql(String name) throws IOException {
    return Files.readString(folder().resolve("queries/" + name + ".sql"));
  }

  Path folder() {
    Path folder =
        Path.of(System.getProperty("shardplan.root"), "../shared/workloads", Names.of(this));
    assumeTrue(
        Files.isDirectory(folder) || "true".equals(System.getenv("CI")),
        "the workloads are not at " + folder);
    return folder;
  }
}
