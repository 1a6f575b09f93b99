package dev.shardplan.benchmarks.spark;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogStatistics;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import scala.Option;

/** Gives Spark the files as tables, with statistics of all their columns. */
final class SparkTables {
  private SparkTables() {}

  /** Spark's statistics are kept beside the files, since gathering them takes minutes. */
  static void register(SparkSession spark, Path folder, List<String> tables)
      throws IOException, ClassNotFoundException {
    SessionCatalog catalog =
        ((org.apache.spark.sql.classic.SparkSession) spark).sessionState().catalog();
    for (String table : tables) {
      spark.catalog().createTable(table, folder.resolve(table + ".parquet").toString(), "parquet");
      TableIdentifier name = TableIdentifier.apply(table);
      Path saved = folder.resolve(table + ".spark-statistics");
      if (Files.exists(saved)) {
        try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(saved))) {
          alter(catalog, name, (CatalogStatistics) in.readObject());
        }
      } else {
        spark.sql("ANALYZE TABLE " + table + " COMPUTE STATISTICS FOR ALL COLUMNS");
        try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(saved))) {
          out.writeObject(catalog.getTempViewOrPermanentTableMetadata(name).stats().get());
        }
      }
    }
  }

  private static void alter(
      SessionCatalog catalog, TableIdentifier name, CatalogStatistics statistics) {
    catalog.alterTableStats(name, Option.apply(statistics));
  }
}
