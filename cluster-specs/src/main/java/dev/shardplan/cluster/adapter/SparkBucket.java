package dev.shardplan.cluster.adapter;

import static java.lang.Integer.rotateLeft;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.temporal.ChronoUnit.MICROS;

import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The buckets of Spark's {@code CLUSTERED BY}: MurmurHash3 x86 32-bit, where each column's hash is
 * the seed of the next.
 */
final class SparkBucket implements ShardFunction {
  private static final int SEED = 42;
  private static final int DIGITS_IN_A_LONG = 18;
  private static final int MOST_DIGITS = 38;
  private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();

  @Override
  public String name() {
    return "spark-bucket";
  }

  /** A char(n) is left out, since Spark may hash it with its padding. */
  @Override
  public Optional<Type> hashedAs(Type type) {
    return switch (type.kind()) {
      case SMALLINT, INTEGER -> Optional.of(Type.INTEGER);
      case DECIMAL ->
          type.precision() == 0 || type.precision() > MOST_DIGITS
              ? Optional.empty()
              : Optional.of(
                  Type.decimal(
                      type.precision() > DIGITS_IN_A_LONG ? MOST_DIGITS : DIGITS_IN_A_LONG,
                      type.scale()));
      case BOOLEAN, BIGINT, VARCHAR, BYTEA, DATE, TIMESTAMP, TIMESTAMPTZ ->
          ShardFunction.super.hashedAs(type);
      default -> Optional.empty();
    };
  }

  @Override
  public int shardOf(List<@Nullable Object> key, List<Type> types, int shards) {
    int hash = SEED;
    for (int i = 0; i < key.size(); i++) {
      Object value = key.get(i);
      if (value != null) {
        hash = murmur(bytes(value, types.get(i)), hash);
      }
    }
    return Math.floorMod(hash, shards);
  }

  private static byte[] bytes(Object value, Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> ofInt((Boolean) value ? 1 : 0);
      case INTEGER -> ofInt((Long) value);
      case BIGINT -> ofLong((Long) value);
      case DECIMAL -> {
        BigInteger unscaled = ((BigDecimal) value).unscaledValue();
        yield type.precision() > DIGITS_IN_A_LONG
            ? unscaled.toByteArray()
            : ofLong(unscaled.longValueExact());
      }
      case VARCHAR -> ((String) value).getBytes(UTF_8);
      case BYTEA -> (byte[]) value;
      case DATE -> ofInt(((LocalDate) value).toEpochDay());
      case TIMESTAMP -> ofLong(MICROS.between(EPOCH, (LocalDateTime) value));
      case TIMESTAMPTZ ->
          bytes(LocalDateTime.ofInstant((Instant) value, ZoneOffset.UTC), Type.TIMESTAMP);
      default -> throw new IllegalArgumentException("not hashed as " + type);
    };
  }

  private static byte[] ofInt(long value) {
    return ByteBuffer.allocate(Integer.BYTES)
        .order(LITTLE_ENDIAN)
        .putInt(Math.toIntExact(value))
        .array();
  }

  private static byte[] ofLong(long value) {
    return ByteBuffer.allocate(Long.BYTES).order(LITTLE_ENDIAN).putLong(value).array();
  }

  /** Unlike the standard algorithm, Spark makes a signed block of each byte that is left over. */
  private static int murmur(byte[] bytes, int seed) {
    ByteBuffer rest = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
    int hash = seed;
    while (rest.hasRemaining()) {
      int block = rest.remaining() >= Integer.BYTES ? rest.getInt() : rest.get();
      hash ^= rotateLeft(block * 0xcc9e2d51, 15) * 0x1b873593;
      hash = rotateLeft(hash, 13) * 5 + 0xe6546b64;
    }
    hash ^= bytes.length;
    hash = (hash ^ (hash >>> 16)) * 0x85ebca6b;
    hash = (hash ^ (hash >>> 13)) * 0xc2b2ae35;
    return hash ^ (hash >>> 16);
  }
}
