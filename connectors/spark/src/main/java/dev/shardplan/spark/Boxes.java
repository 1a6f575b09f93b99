package dev.shardplan.spark;

import com.google.common.primitives.Bytes;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.type.Interval;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Bytes that only Java code looks into, for what Spark has no type for: intervals, opaque objects,
 * and decimals whose scale varies from row to row, as a quotient's does.
 */
final class Boxes {
  /** The first byte of a box. */
  static final byte BYTES = 0;

  private static final byte DECIMAL = 1;
  private static final byte INTERVAL = 2;
  private static final byte OBJECT = 3;

  private Boxes() {}

  static byte[] box(Object value) {
    if (value instanceof byte[] bytes) {
      return Bytes.concat(new byte[] {BYTES}, bytes);
    }
    if (value instanceof BigDecimal decimal) {
      byte[] digits = decimal.unscaledValue().toByteArray();
      return ByteBuffer.allocate(1 + Integer.BYTES + digits.length)
          .put(DECIMAL)
          .putInt(decimal.scale())
          .put(digits)
          .array();
    }
    if (value instanceof Interval interval) {
      return ByteBuffer.allocate(1 + 2 * Integer.BYTES + Long.BYTES)
          .put(INTERVAL)
          .putInt(interval.months())
          .putInt(interval.days())
          .putLong(interval.micros())
          .array();
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.write(OBJECT);
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(value);
    } catch (IOException e) {
      throw new UnsupportedQueryException(
          "an opaque " + value.getClass().getName() + " on Spark, as it is not Serializable");
    }
    return bytes.toByteArray();
  }

  static Object unbox(byte[] box) {
    ByteBuffer in = ByteBuffer.wrap(box);
    return switch (in.get()) {
      case BYTES -> Arrays.copyOfRange(box, 1, box.length);
      case DECIMAL -> {
        int scale = in.getInt();
        yield new BigDecimal(new BigInteger(box, in.position(), in.remaining()), scale);
      }
      case INTERVAL -> new Interval(in.getInt(), in.getInt(), in.getLong());
      default -> deserialize(box);
    };
  }

  /** Only {@link #box} makes such a box: stored bytes always get the first byte {@link #BYTES}. */
  private static Object deserialize(byte[] box) {
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(box, 1, box.length - 1))) {
      return in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new ShardplanException("an opaque value cannot be read back: " + e, e);
    }
  }
}
