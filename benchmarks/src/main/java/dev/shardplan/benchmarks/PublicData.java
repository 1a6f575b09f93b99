package dev.shardplan.benchmarks;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.jdbc.analyze.Analyzer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A public data set that no estimate was tuned to, and the keys on which its tables are joined. */
record PublicData(String name, List<Reference> references) {
  private static final Pattern COLUMN =
      Pattern.compile(
          "[(,](\\w+) (?:\\w*INT|INTEGER|VARCHAR|DECIMAL|DOUBLE|BOOLEAN|DATE|TIMESTAMP)\\b");

  /** A column, and the key that it refers to. */
  record Reference(String table, String column, String referencedTable, String key) {
    Reference reversed() {
      return new Reference(referencedTable, key, table, column);
    }
  }

  static List<PublicData> all() throws IOException {
    Map<String, PublicData> all = new LinkedHashMap<>();
    for (String line :
        Resources.readLines(
            Resources.getResource(PublicData.class, "references.txt"), StandardCharsets.UTF_8)) {
      List<String> words = Splitter.onPattern("[ .]").splitToList(line);
      all.computeIfAbsent(words.get(0), name -> new PublicData(name, new ArrayList<>()))
          .references
          .add(new Reference(words.get(1), words.get(2), words.get(3), words.get(4)));
    }
    return List.copyOf(all.values());
  }

  List<String> tables() {
    return references.stream()
        .flatMap(reference -> Stream.of(reference.table, reference.referencedTable))
        .distinct()
        .toList();
  }

  /** Analyzes, as Parquet files, the tables that {@code benchmarks/fetch-data} left in a folder. */
  Cluster analyze(Path folder, DuckDbTables duckDb) throws IOException, SQLException {
    Path files = Files.createDirectories(folder.resolve(name + "-parquet"));
    for (String table : tables()) {
      Path file = files.resolve(table + ".parquet");
      if (!Files.exists(file)) {
        duckDb.execute(
            "COPY (FROM %s) TO %s".formatted(source(folder, table), DuckDbTables.quoted(file)));
      }
    }
    return Analyzer.of(List.of(files.toString())).writeTo(folder.resolve(name + ".json"));
  }

  private String source(Path folder, String table) throws IOException {
    for (String format : List.of(".parquet", ".csv")) {
      Path file = folder.resolve(table + format);
      if (Files.exists(file)) {
        return DuckDbTables.quoted(file);
      }
    }
    // An HSQLDB script has a statement on each line, and what VALUES holds is a line of CSV.
    Pattern creation = Pattern.compile("(?i)CREATE MEMORY TABLE (\\w+\\.)?" + table + "\\(");
    Pattern insertion = Pattern.compile("(?i)INSERT INTO \"?" + table + "\"? VALUES\\((.*)\\)");
    List<String> lines = new ArrayList<>();
    for (String line : Files.readAllLines(folder.resolve(name + ".script"))) {
      Matcher row = insertion.matcher(line);
      if (row.matches()) {
        lines.add(row.group(1));
      } else if (line.startsWith("CREATE")
          && creation.matcher(line.replace("\"", "")).lookingAt()) {
        lines.add(
            COLUMN
                .matcher(line.replace("\"", ""))
                .results()
                .map(column -> column.group(1).toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(",")));
      }
    }
    return "read_csv(%s, header = true, delim = ',', quote = '''', escape = '''', nullstr = 'NULL', sample_size = -1)"
        .formatted(DuckDbTables.quoted(Files.write(folder.resolve("rows.text"), lines)));
  }
}
