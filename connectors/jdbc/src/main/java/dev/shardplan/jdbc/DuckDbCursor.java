package dev.shardplan.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.shardplan.algebra.type.Type;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.List;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBPreparedStatement;
import org.duckdb.DuckDBReadableVector;
import org.jspecify.annotations.Nullable;

/**
 * Reads DuckDB's result from its vectors. Its {@code ResultSet} makes several calls from native
 * code back into Java for each text, which takes longer than all that most queries then do with the
 * row.
 */
final class DuckDbCursor {
  /**
   * To the driver's public methods, a result that fails halfway simply ends. Only this one tells
   * the two apart.
   */
  private static final @Nullable Method CHECK_ERROR = findCheckError();

  /** DuckDB's infinities are the ends of its range, and its driver takes them for dates. */
  private static final int INFINITE_YEAR = 290_308;

  /** Reads one vector. */
  private interface Values {
    Object at(long row) throws SQLException;
  }

  private final DuckDBChunkedResult result;
  private final RowReader reader;
  private final int[] positions;
  private final List<Values> values = new ArrayList<>();
  private final DuckDBReadableVector[] vectors;
  private long size;
  private long next;

  DuckDbCursor(PreparedStatement statement, RowReader reader) throws SQLException {
    this.result = statement.unwrap(DuckDBPreparedStatement.class).query();
    this.reader = reader;
    this.positions = Ints.toArray(reader.positions());
    this.vectors = new DuckDBReadableVector[positions.length];
  }

  private static @Nullable Method findCheckError() {
    try {
      Method method = DuckDBChunkedResult.class.getDeclaredMethod("checkError");
      return method.trySetAccessible() ? method : null;
    } catch (NoSuchMethodException anotherDriver) {
      return null;
    }
  }

  static boolean isAvailable() {
    return CHECK_ERROR != null;
  }

  /** Whether values of the type come as they are. All others must be asked for as text. */
  static boolean reads(Type type) {
    return isAvailable() && (type.isNumber() || type.isPointInTime() || type.equals(Type.BOOLEAN));
  }

  @Nullable Object @Nullable [] next() throws SQLException {
    while (next == size) {
      if (!nextChunk()) {
        return null;
      }
    }
    @Nullable Object[] row = new Object[reader.width()];
    for (int i = 0; i < positions.length; i++) {
      if (!vectors[i].isNull(next)) {
        row[positions[i]] = values.get(i).at(next);
      }
    }
    next++;
    return row;
  }

  private boolean nextChunk() throws SQLException {
    if (!result.nextChunk()) {
      checkError();
      return false;
    }
    size = result.chunk().rowCount();
    next = 0;
    values.clear();
    for (int i = 0; i < vectors.length; i++) {
      vectors[i] = result.chunk().vector(i);
      values.add(valuesOf(vectors[i], i));
    }
    return true;
  }

  private void checkError() throws SQLException {
    try {
      requireNonNull(CHECK_ERROR).invoke(result);
    } catch (ReflectiveOperationException e) {
      throw e.getCause() instanceof SQLException failure ? failure : new SQLException(e);
    }
  }

  private Values valuesOf(DuckDBReadableVector vector, int column) throws SQLException {
    return switch (vector.getType()) {
      case BOOLEAN -> vector::getBoolean;
      case TINYINT -> row -> (long) vector.getByte(row);
      case SMALLINT -> row -> (long) vector.getShort(row);
      case INTEGER -> row -> (long) vector.getInt(row);
      case BIGINT -> vector::getLong;
      case UTINYINT -> row -> (long) vector.getUint8(row);
      case USMALLINT -> row -> (long) vector.getUint16(row);
      case UINTEGER -> vector::getUint32;
      case UBIGINT -> row -> new BigDecimal(vector.getUint64(row));
      case HUGEINT -> row -> new BigDecimal(vector.getHugeInt(row));
      case UHUGEINT -> row -> new BigDecimal(vector.getUHugeInt(row));
      case DECIMAL -> vector::getBigDecimal;
      case DOUBLE -> vector::getDouble;
      case FLOAT -> vector::getFloat;
      case DATE -> row -> finite(vector.getLocalDate(row), column);
      case TIMESTAMP -> row -> finite(vector.getLocalDateTime(row), column);
      case TIMESTAMP_WITH_TIME_ZONE ->
          row -> finite(vector.getOffsetDateTime(row), column).toInstant();
      case VARCHAR -> row -> reader.fromText(column, vector.getString(row));
      default ->
          throw reader.unfit(
              column, "cannot read " + vector.getType() + " as " + reader.type(column));
    };
  }

  private <T extends Temporal> T finite(T time, int column) throws SQLException {
    if (Math.abs(time.get(ChronoField.YEAR)) >= INFINITE_YEAR) {
      throw reader.unfit(
          column, "infinity, or a year as far off, is not a valid " + reader.type(column));
    }
    return time;
  }
}
