package dev.shardplan.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Writes a Parquet file of an {@code id} and one flat column {@code v}, in any logical type: DuckDB
 * writes only some. The numbers of fields are those of parquet.thrift.
 */
final class TinyParquet {
  /** Parquet's physical types, in the order of their numbers. */
  enum Physical {
    BOOLEAN,
    INT32,
    INT64,
    INT96,
    FLOAT,
    DOUBLE,
    BYTE_ARRAY,
    FIXED
  }

  /** A Thrift struct: the number of each field, followed by its value. */
  record Fields(List<Object> pairs) {
    static Fields of(Object... pairs) {
      return new Fields(List.of(pairs));
    }

    Fields and(Object... more) {
      List<Object> all = new ArrayList<>(pairs);
      all.addAll(List.of(more));
      return new Fields(all);
    }
  }

  private static final byte[] MAGIC = "PAR1".getBytes(UTF_8);

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  private TinyParquet() {}

  static byte[] littleEndian(long value, int bytes) {
    byte[] all =
        ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(value).array();
    return Arrays.copyOf(all, bytes);
  }

  static void write(Path file, Physical physical, Fields annotation, List<byte[]> values)
      throws IOException {
    TinyParquet writer = new TinyParquet();
    writer.out.writeBytes(MAGIC);
    long rows = values.size();
    Fields ids =
        writer.chunk(
            "id",
            Physical.INT32,
            IntStream.rangeClosed(1, values.size()).mapToObj(id -> littleEndian(id, 4)).toList());
    Fields chunk = writer.chunk("v", physical, values);
    int start = writer.out.size();
    List<Fields> schema =
        List.of(
            Fields.of(4, "schema", 5, 2),
            Fields.of(1, Physical.INT32.ordinal(), 3, 0, 4, "id"),
            (physical == Physical.FIXED ? annotation.and(2, values.get(0).length) : annotation)
                .and(1, physical.ordinal(), 3, 0, 4, "v"));
    writer.value(
        Fields.of(
            1,
            1,
            2,
            schema,
            3,
            rows,
            4,
            List.of(Fields.of(1, List.of(ids, chunk), 2, (long) start, 3, rows))));
    Files.write(
        file,
        Bytes.concat(writer.out.toByteArray(), littleEndian(writer.out.size() - start, 4), MAGIC));
  }

  /** Writes one page of plain values, and gives the column chunk that describes it. */
  private Fields chunk(String name, Physical physical, List<byte[]> values) {
    byte[] data =
        values.stream()
            .map(
                value ->
                    physical == Physical.BYTE_ARRAY
                        ? Bytes.concat(littleEndian(value.length, 4), value)
                        : value)
            .reduce(new byte[0], Bytes::concat);
    long start = out.size();
    value(
        Fields.of(
            1,
            0,
            2,
            data.length,
            3,
            data.length,
            5,
            Fields.of(1, values.size(), 2, 0, 3, 3, 4, 3)));
    out.writeBytes(data);
    long size = out.size() - start;
    return Fields.of(
        2,
        start,
        3,
        Fields.of(1, physical.ordinal(), 2, List.of(0), 3, List.of(name), 4, 0)
            .and(5, (long) values.size(), 6, size, 7, size, 9, start));
  }

  /** Thrift's compact protocol, in which a boolean is told by its field's type alone. */
  private void value(Object value) {
    if (value instanceof Fields fields) {
      for (int i = 0; i < fields.pairs.size(); i += 2) {
        out.write(typeOf(fields.pairs.get(i + 1)));
        value(fields.pairs.get(i));
        value(fields.pairs.get(i + 1));
      }
      out.write(0);
    } else if (value instanceof List<?> items) {
      out.write(items.size() << 4 | typeOf(items.get(0)));
      items.forEach(this::value);
    } else if (value instanceof String text) {
      out.write(text.length());
      out.writeBytes(text.getBytes(UTF_8));
    } else if (value instanceof Byte small) {
      out.write(small);
    } else if (value instanceof Number number) {
      long rest = number.longValue() << 1;
      for (; rest > 0x7f; rest >>>= 7) {
        out.write((int) rest | 0x80);
      }
      out.write((int) rest);
    }
  }

  private static int typeOf(Object value) {
    if (value instanceof Boolean truth) {
      return truth ? 1 : 2;
    }
    if (value instanceof Number) {
      return value instanceof Byte ? 3 : value instanceof Integer ? 5 : 6;
    }
    return value instanceof String ? 8 : value instanceof List ? 9 : 12;
  }
}
