package dev.shardplan.cluster.files;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import dev.shardplan.algebra.InvalidInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Lists folders as the writers of data lakes mean them. */
public final class Folders {
  /** Markers, checksums and unfinished work. A partition column may start with an underscore. */
  private static final Pattern HIDDEN = Pattern.compile("(?s)\\..*|_[^=]*|.*_\\$folder\\$");

  private static final Pattern ICEBERG_METADATA = Pattern.compile(".*\\.metadata\\.json(\\.gz)?");

  private Folders() {}

  /**
   * The files and folders in a folder that are not hidden, in the order of their names.
   *
   * @throws InvalidInputException if it is a table whose own log says which files count
   */
  public static List<Path> entries(Path folder) {
    refuseTableFormat(folder);
    if (Files.isSymbolicLink(folder)
        && realPath(folder.toAbsolutePath().resolveSibling("")).startsWith(realPath(folder))) {
      throw new InvalidInputException(folder + " links to a folder that holds it");
    }
    return keepIf(all(folder), entry -> !HIDDEN.matcher(nameOf(entry)).matches());
  }

  /** Whether a folder is named as Hive names a partition, such as {@code year=2024}. */
  public static boolean isPartition(Path folder) {
    return nameOf(folder).indexOf('=') > 0;
  }

  static Path realPath(Path path) {
    try {
      return path.toRealPath();
    } catch (IOException e) {
      throw new InvalidInputException("cannot follow " + path + ": " + e);
    }
  }

  static String nameOf(Path path) {
    return String.valueOf(path.getFileName());
  }

  /** Any part of such a table is as little to be trusted as the whole. */
  static void refuseTableFormatAbove(Path path) {
    for (Path folder = path.normalize().getParent(); folder != null; folder = folder.getParent()) {
      refuseTableFormat(folder);
    }
  }

  private static void refuseTableFormat(Path folder) {
    Path metadata = folder.resolve("metadata");
    String format;
    if (Files.isDirectory(folder.resolve("_delta_log"))) {
      format = "a Delta";
    } else if (Files.isDirectory(folder.resolve(".hoodie"))) {
      format = "a Hudi";
    } else if (Files.isDirectory(metadata)
        && Files.isReadable(metadata)
        && all(metadata).stream().anyMatch(f -> ICEBERG_METADATA.matcher(nameOf(f)).matches())) {
      format = "an Iceberg";
    } else {
      return;
    }
    throw new InvalidInputException(
        folder
            + " is "
            + format
            + " table, whose files also hold rows that were deleted or replaced; export it as plain Parquet files");
  }

  private static List<Path> all(Path folder) {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    } catch (IOException | UncheckedIOException e) {
      throw new InvalidInputException("cannot list the folder " + folder + ": " + e);
    }
  }
}
