package dev.shardplan.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.Dialect;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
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

  private final DuckDBChunkedResult result;
  private final RowReader reader;
  private final int[] positions;
  private final List<LongFunction<Object>> values = new ArrayList<>();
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

  static boolean canRead(PreparedStatement statement, RowReader reader) {
    return CHECK_ERROR != null
        && statement instanceof DuckDBPreparedStatement
        && reader.columns().stream()
            .map(Column::type)
            .allMatch(type -> type.isNumber() || Dialect.DUCKDB.has(type));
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
        row[positions[i]] = values.get(i).apply(next);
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
      values.add(valuesOf(vectors[i], reader.columns().get(i).type()));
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

  private static LongFunction<Object> valuesOf(DuckDBReadableVector vector, Type type)
      throws SQLException {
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
      case DATE -> vector::getLocalDate;
      case TIMESTAMP -> vector::getLocalDateTime;
      case VARCHAR -> row -> RowReader.fromText(vector.getString(row), type);
      default -> throw new SQLException("cannot read " + vector.getType() + " as " + type);
    };
  }
}
