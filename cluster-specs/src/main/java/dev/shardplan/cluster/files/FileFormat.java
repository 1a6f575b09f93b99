package dev.shardplan.cluster.files;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;

/** How a file holds its rows. */
public enum FileFormat {
  CSV("(csv|tsv)(\\.gz|\\.zst)?"),
  PARQUET("parquet|parq|pq");

  private final Pattern ending;

  FileFormat(String extensions) {
    ending = Pattern.compile("(?i)\\.(" + extensions + ")$");
  }

  /** The format that a file's name shows. */
  public static Optional<FileFormat> of(Path file) {
    String name = String.valueOf(file.getFileName());
    return Arrays.stream(values()).filter(format -> format.ending.matcher(name).find()).findFirst();
  }

  /** A file's name without this format's extension. */
  String stem(String name) {
    return ending.matcher(name).replaceFirst("");
  }
}
