package dev.shardplan.algebra.type;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one hash that places rows, prunes shards and routes a shuffle: MurmurHash3 x86 32-bit, seed
 * 0, over the key's values in order. Equal values hash alike, numbers whatever their type.
 *
 * <p>Each value is a tag byte and then, little-endian:
 *
 * <ul>
 *   <li>0, NULL: nothing.
 *   <li>1, a boolean: one byte.
 *   <li>2, a whole number that fits a bigint: 8 bytes.
 *   <li>3, any other number: the nearest double's 8 bytes.
 *   <li>4, text: a 4-byte length and UTF-8. So too an enum's label, a citext in lower case, an inet
 *       with its prefix length, and a jsonb whose numbers have no trailing zeros.
 *   <li>5, a date: 8 bytes of days since 1970.
 *   <li>6, a timestamp, or an instant in UTC: 8 bytes of microseconds since 1970.
 *   <li>7, an interval, or a time since midnight: 8 bytes of microseconds.
 *   <li>8, a uuid, a bytea or an opaque value: the 4-byte hash code of Java's {@code UUID}, of its
 *       {@code ByteBuffer}, or of the object.
 *   <li>9, an array, a struct or a map: the 4-byte count of its parts, and each as a value. A map's
 *       parts are each key and its value, in the order of the keys.
 * </ul>
 */
public final class RowHash {
  static final byte NULL = 0;
  static final byte BOOLEAN = 1;
  static final byte WHOLE_NUMBER = 2;
  static final byte OTHER_NUMBER = 3;
  static final byte TEXT = 4;
  static final byte DATE = 5;
  static final byte TIMESTAMP = 6;
  static final byte DURATION = 7;
  static final byte HASH_CODE = 8;
  static final byte NESTED = 9;

  private static final HashFunction MURMUR = Hashing.murmur3_32_fixed();

  private RowHash() {}

  /** The bucket or shard, counted from 0: the hash, read as unsigned, modulo their number. */
  public static int bucket(List<? extends @Nullable Object> key, int buckets) {
    return Integer.remainderUnsigned(hash(key), buckets);
  }

  public static int hash(List<? extends @Nullable Object> key) {
    Hasher hasher = MURMUR.newHasher();
    putAll(key, hasher);
    return hasher.hash().asInt();
  }

  static void putAll(List<? extends @Nullable Object> values, Hasher hasher) {
    for (Object value : values) {
      if (value == null) {
        hasher.putByte(NULL);
      } else {
        TypeOperators.ofValue(value).hash(value, hasher);
      }
    }
  }
}
