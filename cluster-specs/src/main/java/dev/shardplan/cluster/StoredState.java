package dev.shardplan.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.internal.TextFiles;
import dev.shardplan.algebra.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A state as it was found, which saving changes as little as it can.
 *
 * @param text null for a state that was given as a tree
 * @param file the real path of the file that held the text, if one did
 */
record StoredState(
    @Nullable String text, @Nullable Path file, PrivateStatistics privateStatistics) {
  static StoredState of(@Nullable String text) {
    return new StoredState(text, null, PrivateStatistics.NONE);
  }

  static StoredState of(String text, Path file) {
    Path real = realPath(file);
    return new StoredState(text, real, new PrivateFile(real).read());
  }

  static Path realPath(Path file) {
    try {
      return file.toRealPath();
    } catch (IOException e) {
      // The file is yet to be made, or is a pipe.
      return file.toAbsolutePath();
    }
  }

  /** Writes the private file first, so that the state is untouched if either cannot be written. */
  void save(JsonNode document, PrivateStatistics statistics, Path destination) throws IOException {
    Path target = realPath(destination);
    boolean isSameFile = target.equals(file);
    // The file may have gained comments since it was read.
    Optional<String> current =
        (isSameFile || text == null) && Files.isRegularFile(target)
            ? edited(target, document)
            : Optional.empty();
    String content =
        current.orElseGet(
            () -> text == null ? ClusterWriter.text(document) : edited(text, document));
    // A private file that could not be read, or does not fit just now, is not ours to replace.
    if (!isSameFile || statistics != privateStatistics) {
      Optional<ObjectNode> json = statistics.toJson(document);
      if (json.isPresent()) {
        new PrivateFile(target).write(json.get());
      } else {
        new PrivateFile(target).delete();
      }
    }
    TextFiles.replace(destination, content);
  }

  /** Empty if the file holds no JSON. */
  private static Optional<String> edited(Path file, JsonNode document) {
    try {
      return Optional.of(edited(TextFiles.read(file, InvalidClusterException::new), document));
    } catch (InvalidInputException e) {
      return Optional.empty();
    }
  }

  private static String edited(String text, JsonNode document) {
    JsonNode written = Json.parse(text, InvalidClusterException::new);
    Cluster.checkDepth(written);
    return written.isObject()
        ? ClusterEditor.edit(text, written, document)
        : ClusterWriter.text(document);
  }
}
