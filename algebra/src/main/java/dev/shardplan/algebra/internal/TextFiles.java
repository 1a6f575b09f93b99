package dev.shardplan.algebra.internal;

import dev.shardplan.algebra.InvalidInputException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;
import java.util.function.Function;

/** Reads and writes the UTF-8 files that users keep. */
public final class TextFiles {
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  /** A byte's share of the heap: as text, and in what is made of the text. */
  private static final int HEAP_OF_A_BYTE = 10;

  private TextFiles() {}

  /** The file's text. A file that cannot be read is the user's error, named by its cause. */
  public static String read(Path file, Function<String, ? extends InvalidInputException> error) {
    try {
      if (Files.size(file) > Runtime.getRuntime().maxMemory() / HEAP_OF_A_BYTE) {
        throw error.apply("the file is too large for this heap; raise -Xmx");
      }
      return Files.readString(file);
    } catch (NoSuchFileException e) {
      throw error.apply("no such file");
    } catch (CharacterCodingException e) {
      throw error.apply("the file is not UTF-8 text; save it as UTF-8");
    } catch (IOException e) {
      throw error.apply("cannot read the file: " + e.getMessage());
    }
  }

  /** Replaces a file atomically, keeping its permissions and any link to it. */
  public static void replace(Path file, String text) throws IOException {
    Path target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
    Path draft = target.resolveSibling("." + target.getFileName() + "." + UUID.randomUUID());
    try {
      if (Files.exists(target)) {
        Files.copy(target, draft, StandardCopyOption.COPY_ATTRIBUTES);
      }
      Files.writeString(draft, text);
      Files.move(
          draft, target, StandardCopyOption.ATOMIC_MOVE, StandardCopyOption.REPLACE_EXISTING);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  public static String withoutByteOrderMark(String text) {
    return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
  }
}
