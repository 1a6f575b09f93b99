package dev.shardplan.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.internal.TextFiles;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;

/**
 * The file of a state's private statistics. It has a folder of its own, because a {@code
 * .gitignore} there hides it from Git with no change to a file of the user's.
 */
final class PrivateFile {
  private static final String IGNORE_FILE = ".gitignore";

  private final Path folder;

  /** The state's path is the real one, so that a link to a state finds the same statistics. */
  PrivateFile(Path state) {
    folder = state.resolveSibling("." + state.getFileName() + ".private");
  }

  Path path() {
    return folder.resolve("statistics.json");
  }

  /** None if the file is missing, someone else's or damaged: a state plans without it. */
  PrivateStatistics read() {
    try {
      JsonNode json =
          Json.parse(
              TextFiles.read(path(), InvalidClusterException::new), InvalidClusterException::new);
      Cluster.checkDepth(json);
      return PrivateStatistics.read(JsonInput.of(json, InvalidClusterException::new));
    } catch (InvalidInputException e) {
      return PrivateStatistics.NONE;
    }
  }

  /** Replaces the file atomically. Nobody else can open it at any time, whatever its old mode. */
  void write(ObjectNode content) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectory(folder, permissions("rwx------"));
    }
    TextFiles.replace(folder.resolve(IGNORE_FILE), "*\n");
    Path draft = Files.createTempFile(folder, "draft", ".json", permissions("rw-------"));
    try {
      Files.writeString(draft, ClusterWriter.text(content));
      Files.move(
          draft, path(), StandardCopyOption.ATOMIC_MOVE, StandardCopyOption.REPLACE_EXISTING);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** Deletes the file, and its folder unless the user keeps something there. */
  void delete() throws IOException {
    if (!Files.exists(path(), LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    Files.delete(path());
    try (Stream<Path> rest = Files.list(folder)) {
      if (!rest.allMatch(file -> file.endsWith(IGNORE_FILE))) {
        return;
      }
    }
    Files.deleteIfExists(folder.resolve(IGNORE_FILE));
    Files.delete(folder);
  }

  private FileAttribute<?>[] permissions(String mode) {
    return folder.getFileSystem().supportedFileAttributeViews().contains("posix")
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode))
        }
        : new FileAttribute<?>[0];
  }
}
