package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.cluster.adapter.ScanRequest;
import dev.shardplan.cluster.adapter.Snapshots;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * One query's view of a database. A copy takes the place of one that fails, but only while the
 * query has had no answer from it: after that, the rows would be from two moments.
 */
final class DatabaseSnapshot implements Snapshots.Snapshot {
  /** SQL's class of errors in the data, which every copy would repeat. */
  private static final String DATA_EXCEPTION = "22";

  /** The classes of errors that a statement gets whose tables were altered after it was written. */
  private static final Pattern OUTDATED = Pattern.compile("(?:0A|22|3F|42)...");

  /** Writes a query for the tables as a copy stores them. */
  @FunctionalInterface
  interface Writing {
    SqlText in(Copy copy);
  }

  /**
   * A query to run.
   *
   * @param copies the databases that can answer it, in the order to try them
   * @param place what is read, for messages
   * @param isAnswer false if the rows are only looked at, and no result rests on them
   */
  record Read(
      List<Database> copies, String place, Writing writing, RowReader reader, boolean isAnswer) {}

  private final Map<Database, Copy> copies = new HashMap<>();

  /** The stream must be closed. */
  Stream<@Nullable Object[]> rows(Read read, Snapshots scan) {
    List<Copy> candidates =
        mapAll(read.copies, database -> copies.computeIfAbsent(database, Copy::new));
    for (Copy copy : candidates) {
      if (copy.hasAnswered) {
        return copy.rows(read, scan);
      }
    }
    List<UnreadableSourceException> failures = new ArrayList<>();
    for (Copy copy : candidates) {
      try {
        return copy.rows(read, scan);
      } catch (UnreadableSourceException e) {
        if (candidates.size() == 1 || isInTheData(e)) {
          throw e;
        }
        Queries.LOG.log(System.Logger.Level.DEBUG, () -> copy.database + " is passed over");
        failures.add(e);
        copy.close();
      }
    }
    throw new UnreadableSourceException(
        "no copy answers",
        failures.stream().map(Throwable::getMessage).distinct().collect(joining("; ")),
        failures.get(0));
  }

  private static boolean isInTheData(UnreadableSourceException failure) {
    return stateOf(failure).startsWith(DATA_EXCEPTION);
  }

  private static String stateOf(UnreadableSourceException failure) {
    return failure.getCause() instanceof SQLException cause
        ? String.valueOf(cause.getSQLState())
        : "";
  }

  @Override
  public void close() {
    copies.values().forEach(Copy::close);
  }

  /** One of the databases, opened when it is first needed. */
  static final class Copy {
    private final Database database;
    private final Map<Storage, Storage> listed = new HashMap<>();
    private final Map<List<?>, StoredTable> tables = new HashMap<>();
    private @Nullable Session session;

    /** Kept, so that a query waits only once for a server that is down. */
    private @Nullable UnreadableSourceException refusal;

    private boolean hasAnswered;

    /** Whether the query that is being written may rest on what earlier sessions have learnt. */
    private boolean mayRecall;

    private Copy(Database database) {
      this.database = database;
    }

    private Session session() {
      if (refusal != null) {
        throw refusal;
      }
      if (session == null) {
        try {
          session = database.open();
        } catch (SQLException e) {
          refusal = new UnreadableSourceException(database.toString(), e);
          throw refusal;
        }
      }
      return session;
    }

    /**
     * Each storage is listed once, so all scans of a folder see the same files.
     *
     * @param scan what may rule some of them out, or null
     */
    StoredTable inspect(
        Storage storage, List<Table.Attribute> columns, @Nullable ScanRequest scan) {
      try {
        Storage whole = listed.computeIfAbsent(storage, Storage::current);
        Storage part = scan == null ? whole : whole.narrowed(scan, columns);
        StoredTable table = tables.get(List.of(part, columns));
        if (table == null) {
          table = session().run(connection -> part.inspect(connection, columns));
          tables.put(List.of(part, columns), table);
        }
        return table;
      } catch (SQLException e) {
        throw new UnreadableSourceException(storage.toString(), e);
      } catch (InvalidInputException e) {
        throw e.inside(storage.toString());
      }
    }

    /** Something that rests only on how tables are stored, and that a brief read need not learn. */
    <T> T recall(Object key, Class<T> type, Supplier<T> learn) {
      Object known = mayRecall ? session().memory().get(key) : null;
      if (known == null) {
        known = learn.get();
        session().memory().put(key, known);
      }
      return type.cast(known);
    }

    private Stream<@Nullable Object[]> rows(Read read, Snapshots scan) {
      if (scan.isBrief() && database instanceof Postgres) {
        try {
          return rows(read, /* isBrief= */ true, scan.isLast());
        } catch (UnreadableSourceException e) {
          if (session == null || !OUTDATED.matcher(stateOf(e)).matches()) {
            throw e;
          }
          session.memory().clear();
        }
      }
      return rows(read, /* isBrief= */ false, scan.isLast());
    }

    private Stream<@Nullable Object[]> rows(Read read, boolean isBrief, boolean isLast) {
      mayRecall = isBrief;
      SqlText query = read.writing.in(this);
      Queries.LOG.log(System.Logger.Level.DEBUG, () -> database + ": " + query.text());
      String place =
          database.equals(read.copies.get(0)) ? read.place : read.place + ", copy " + database;
      Function<SQLException, RuntimeException> failure = e -> database.failure(place, e, query);
      Rows rows;
      try {
        rows =
            new Rows(
                isBrief
                    ? session().fewValues(query, read.reader, isLast)
                    : session().values(query, read.reader),
                failure);
      } catch (SQLException e) {
        throw failure.apply(e);
      }
      hasAnswered |= read.isAnswer;
      return StreamSupport.stream(rows, false).onClose(rows.cursor::close);
    }

    private void close() {
      if (session != null) {
        session.close();
        session = null;
        tables.clear();
      }
    }
  }

  /** A cursor that is known to have got as far as its first row. */
  private static final class Rows extends Spliterators.AbstractSpliterator<@Nullable Object[]> {
    private final Session.Cursor<@Nullable Object[]> cursor;
    private final Function<SQLException, RuntimeException> failure;
    private @Nullable Object @Nullable [] row;
    private boolean isTaken;

    Rows(
        Session.Cursor<@Nullable Object[]> cursor, Function<SQLException, RuntimeException> failure)
        throws SQLException {
      super(Long.MAX_VALUE, ORDERED);
      this.cursor = cursor;
      this.failure = failure;
      try {
        row = cursor.next();
      } catch (SQLException | RuntimeException e) {
        cursor.close();
        throw e;
      }
    }

    @Override
    public boolean tryAdvance(Consumer<? super @Nullable Object[]> action) {
      if (isTaken && row != null) {
        try {
          row = cursor.next();
        } catch (SQLException e) {
          throw failure.apply(e);
        }
      }
      if (row == null) {
        return false;
      }
      isTaken = true;
      action.accept(row);
      return true;
    }
  }
}
