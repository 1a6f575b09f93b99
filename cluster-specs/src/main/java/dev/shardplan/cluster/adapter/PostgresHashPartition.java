package dev.shardplan.cluster.adapter;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.MICROS;

import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's {@code PARTITION BY HASH}: shard i is the partition with the remainder i, where the
 * modulus is the number of shards. The server is little-endian, and its text is UTF-8 under a
 * deterministic collation.
 */
final class PostgresHashPartition implements ShardFunction {
  private static final long SEED = 0x7a5b22367996dcfdL;
  private static final long COMBINING = 0x49a0f4dd15e5a8e3L;
  private static final LocalDateTime EPOCH = LocalDate.of(2000, 1, 1).atStartOfDay();

  /** A numeric is stored in base 10,000. */
  private static final int DIGITS_OF_A_GROUP = 4;

  @Override
  public String name() {
    return "postgresql-hash-partition";
  }

  @Override
  public Optional<Type> hashedAs(Type type) {
    return switch (type.kind()) {
      case DECIMAL -> Optional.of(Type.DECIMAL);
      case REAL, DOUBLE -> Optional.of(Type.DOUBLE);
      case BOOLEAN, SMALLINT, INTEGER, BIGINT, CHAR, VARCHAR, UUID, BYTEA ->
          ShardFunction.super.hashedAs(type);
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> ShardFunction.super.hashedAs(type);
      default -> Optional.empty();
    };
  }

  @Override
  public int shardOf(List<@Nullable Object> key, List<Type> types, int shards) {
    long row = 0;
    for (int i = 0; i < key.size(); i++) {
      Object value = key.get(i);
      if (value != null) {
        row ^= hash(value, types.get(i)) + COMBINING + (row << 54) + (row >>> 7);
      }
    }
    return (int) Long.remainderUnsigned(row, shards);
  }

  private static long hash(Object value, Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> ofInteger((Boolean) value ? 1 : 0);
      case BIGINT -> ofInteger((Long) value);
      case DECIMAL -> ofNumeric((BigDecimal) value);
      case DOUBLE -> ofDouble((Double) value);
      case VARCHAR -> JenkinsHash.of(((String) value).getBytes(UTF_8), SEED);
      case BYTEA -> JenkinsHash.of((byte[]) value, SEED);
      case UUID -> ofUuid((UUID) value);
      case DATE -> ofInteger(DAYS.between(EPOCH.toLocalDate(), (LocalDate) value));
      case TIME -> ofInteger(((LocalTime) value).getLong(ChronoField.MICRO_OF_DAY));
      case TIMESTAMP -> ofInteger(MICROS.between(EPOCH, (LocalDateTime) value));
      case TIMESTAMPTZ ->
          hash(LocalDateTime.ofInstant((Instant) value, ZoneOffset.UTC), Type.TIMESTAMP);
      default -> throw new IllegalArgumentException("not hashed as " + type);
    };
  }

  /** The halves are folded so that a value hashes alike in all integer types. */
  private static long ofInteger(long value) {
    int high = (int) (value >> Integer.SIZE);
    int folded = (int) value ^ (value < 0 ? ~high : high);
    return JenkinsHash.of(littleEndian(Integer.BYTES).putInt(folded).array(), SEED);
  }

  private static long ofDouble(double value) {
    return value == 0
        ? SEED
        : JenkinsHash.of(
            littleEndian(Long.BYTES).putLong(Double.doubleToLongBits(value)).array(), SEED);
  }

  private static long ofUuid(UUID value) {
    return JenkinsHash.of(
        ByteBuffer.allocate(2 * Long.BYTES)
            .putLong(value.getMostSignificantBits())
            .putLong(value.getLeastSignificantBits())
            .array(),
        SEED);
  }

  /** The groups from the first to the last that is not 0, and the first one's weight. No sign. */
  private static long ofNumeric(BigDecimal value) {
    if (value.signum() == 0) {
      return SEED - 1;
    }
    BigDecimal shortest = value.abs().stripTrailingZeros();
    int lastWeight = Math.floorDiv(-shortest.scale(), DIGITS_OF_A_GROUP);
    String digits =
        shortest.unscaledValue() + "0".repeat(Math.floorMod(-shortest.scale(), DIGITS_OF_A_GROUP));
    int groups = (digits.length() + DIGITS_OF_A_GROUP - 1) / DIGITS_OF_A_GROUP;
    byte[] bytes = new byte[groups * Short.BYTES];
    ByteBuffer stored = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
    for (int after = groups - 1; after >= 0; after--) {
      int end = digits.length() - after * DIGITS_OF_A_GROUP;
      stored.putShort(
          Short.parseShort(digits.substring(Math.max(0, end - DIGITS_OF_A_GROUP), end)));
    }
    return JenkinsHash.of(bytes, SEED) ^ (lastWeight + groups - 1L);
  }

  private static ByteBuffer littleEndian(int bytes) {
    return ByteBuffer.allocate(bytes).order(LITTLE_ENDIAN);
  }
}
