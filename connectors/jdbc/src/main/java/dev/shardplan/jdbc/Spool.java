package dev.shardplan.jdbc;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Rows in a temporary file that only its owner can read. All are added before any is taken. */
final class Spool implements AutoCloseable {
  private final SeekableByteChannel file;
  private final DataOutputStream out;
  private @Nullable DataInputStream in;
  private long rows;

  Spool() throws SQLException {
    try {
      file =
          Files.newByteChannel(
              Files.createTempFile("shardplan-rows", null), READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw failure(e);
    }
    out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file)));
  }

  void add(byte[] row) throws SQLException {
    try {
      // Counted first, so that a row which could not be written is missed by its reader.
      rows++;
      out.writeInt(row.length);
      out.write(row);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  byte @Nullable [] next() throws SQLException {
    if (rows == 0) {
      return null;
    }
    try {
      if (in == null) {
        out.flush();
        in =
            new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0))));
      }
      byte[] row = new byte[in.readInt()];
      in.readFully(row);
      rows--;
      return row;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static SQLException failure(IOException cause) {
    return new SQLException("cannot keep rows in a temporary file: " + cause, cause);
  }

  @Override
  public void close() {
    Queries.close(file);
  }
}
