package dev.shardplan.jdbc.analyze;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** Tells scripts from other files, and opens them. */
final class ScriptFile {
  private static final int HEAD = 256;
  private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";
  private static final String GZIP = "\u001f\u008b";
  private static final String TABLE_OF_CONTENTS = "toc.dat";
  private static final Pattern NAME =
      Pattern.compile("(?s).*\\.(sql|ddl)(\\.(gz|zst|xz|bz2|zip))?");
  private static final Pattern HEADING =
      Pattern.compile("(?m)^-- (PostgreSQL database (cluster )?|MySQL |MariaDB )dump");

  private ScriptFile() {}

  /** By its name or, since people call a dump anything, by its start. */
  static boolean isOne(Path path) {
    if (Files.isDirectory(path)) {
      return Files.exists(path.resolve(TABLE_OF_CONTENTS));
    }
    if (NAME.matcher(Names.fold(path.toString())).matches()) {
      return true;
    }
    if (!Files.isRegularFile(path)) {
      return false;
    }
    try (InputStream file = Files.newInputStream(path)) {
      String head = head(unpacked(file));
      return isArchive(head) || HEADING.matcher(head).find();
    } catch (IOException e) {
      // The reader of data files says why.
      return false;
    }
  }

  /** The bytes of its text. The stream that is given stays the caller's to close. */
  static InputStream text(InputStream file) throws IOException {
    InputStream bytes = unpacked(file);
    String head = head(bytes);
    if (isArchive(head)) {
      throw archive();
    }
    if (head.indexOf('\0') >= 0 || head.startsWith("BZh") || head.startsWith("(\u00b5/\u00fd")) {
      throw new InvalidInputException(
          "the file is not UTF-8 text; save it as UTF-8, or unpack it if it is packed by other than gzip");
    }
    bytes.skipNBytes(head.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length() : 0);
    return bytes;
  }

  static InvalidInputException archive() {
    return new InvalidInputException(
        "this is an archive of pg_dump; make a script of it with \"pg_restore --file dump.sql ARCHIVE\", and analyze that");
  }

  private static boolean isArchive(String head) {
    return head.startsWith("PGDMP") || head.startsWith(TABLE_OF_CONTENTS + "\0");
  }

  private static InputStream unpacked(InputStream file) throws IOException {
    InputStream bytes = new BufferedInputStream(file);
    return head(bytes).startsWith(GZIP)
        ? new BufferedInputStream(new GZIPInputStream(bytes))
        : bytes;
  }

  private static String head(InputStream bytes) throws IOException {
    bytes.mark(HEAD);
    String head = new String(bytes.readNBytes(HEAD), ISO_8859_1);
    bytes.reset();
    return head;
  }
}
