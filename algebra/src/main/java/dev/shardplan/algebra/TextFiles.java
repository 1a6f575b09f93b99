package dev.shardplan.algebra;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Function;

/** Reads the UTF-8 text that users write. */
public final class TextFiles {
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private TextFiles() {}

  /** The file's text. A file that cannot be read is the user's error, named by its cause. */
  public static String read(Path file, Function<String, ? extends InvalidInputException> error) {
    try {
      return Files.readString(file);
    } catch (NoSuchFileException e) {
      throw error.apply("no such file");
    } catch (CharacterCodingException e) {
      throw error.apply("the file is not UTF-8 text; save it as UTF-8");
    } catch (IOException e) {
      throw error.apply("cannot read the file: " + e.getMessage());
    }
  }

  public static String withoutByteOrderMark(String text) {
    return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
  }
}
