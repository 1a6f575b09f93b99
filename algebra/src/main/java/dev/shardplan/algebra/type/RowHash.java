package dev.shardplan.algebra.type;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one hash that places rows, prunes shards and routes a shuffle: MurmurHash3 x86 32-bit, seed
 * 0, over the key's values in order. Equal numbers hash alike whatever their type.
 *
 * <p>Each value is a tag byte and then, little-endian: nothing for NULL (0); one byte for a boolean
 * (1); 8 bytes for a whole number that fits a bigint (2); the nearest double's 8 bytes for any
 * other number (3); a 4-byte length and UTF-8 for text (4); 8 bytes of days since 1970 for a date
 * (5), of microseconds since 1970 for a timestamp (6), or of microseconds for an interval (7);
 * Java's 4-byte hash code for an opaque value (8).
 */
public final class RowHash {
  private static final HashFunction MURMUR = Hashing.murmur3_32_fixed();

  private RowHash() {}

  /** The bucket or shard, counted from 0: the hash, read as unsigned, modulo their number. */
  public static int bucket(List<? extends @Nullable Object> key, int buckets) {
    return Integer.remainderUnsigned(hash(key), buckets);
  }

  public static int hash(List<? extends @Nullable Object> key) {
    Hasher hasher = MURMUR.newHasher();
    for (Object value : key) {
      put(hasher, value);
    }
    return hasher.hash().asInt();
  }

  private static void put(Hasher hasher, @Nullable Object value) {
    if (value == null) {
      hasher.putByte((byte) 0);
    } else if (value instanceof Boolean truth) {
      hasher.putByte((byte) 1).putBoolean(truth);
    } else if (value instanceof Number number) {
      if (Values.key(number) instanceof Long whole) {
        hasher.putByte((byte) 2).putLong(whole);
      } else {
        hasher.putByte((byte) 3).putLong(Double.doubleToLongBits(number.doubleValue()));
      }
    } else if (value instanceof String text) {
      byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
      hasher.putByte((byte) 4).putInt(bytes.length).putBytes(bytes);
    } else if (value instanceof LocalDate date) {
      hasher.putByte((byte) 5).putLong(date.toEpochDay());
    } else if (value instanceof LocalDateTime time) {
      hasher
          .putByte((byte) 6)
          .putLong(
              time.toEpochSecond(ZoneOffset.UTC) * Interval.MICROS_PER_SECOND
                  + time.getLong(ChronoField.MICRO_OF_SECOND));
    } else if (value instanceof Interval interval) {
      hasher.putByte((byte) 7).putLong(interval.totalMicros().longValue());
    } else {
      hasher.putByte((byte) 8).putInt(Values.key(value).hashCode());
    }
  }
}
