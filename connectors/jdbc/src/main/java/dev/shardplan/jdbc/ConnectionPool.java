package dev.shardplan.jdbc;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The connections to PostgreSQL that no query is using, for the whole process.
 *
 * <p>It bounds those that are kept, and never makes a query wait: one that holds a connection to a
 * shard while it waits for another could wait for ever.
 */
final class ConnectionPool {
  private static final int MOST_PER_SERVER = Integer.getInteger("shardplan.idleConnections", 32);
  private static final Duration MOST_IDLE = Duration.ofSeconds(30);

  private record Idle(PostgresConnection connection, long since) {}

  /** By the hosts of their URLs, the one last used first. */
  private static final Map<String, Deque<Idle>> IDLE = new HashMap<>();

  /** When connections were last closed to make room, by the same hosts. */
  private static final Map<String, Long> ROOM_MADE = new HashMap<>();

  private static boolean isSweeping;

  static {
    try {
      Runtime.getRuntime().addShutdownHook(new Thread(ConnectionPool::closeAll, "shardplan-pool"));
    } catch (IllegalStateException ending) {
      Queries.LOG.log(System.Logger.Level.DEBUG, "the process is already ending", ending);
    }
  }

  private ConnectionPool() {}

  /** A connection to this database, if one is kept. It may have died since. */
  static synchronized @Nullable PostgresConnection take(Postgres database) {
    for (Iterator<Idle> idle = idleAt(database).iterator(); idle.hasNext(); ) {
      PostgresConnection connection = idle.next().connection;
      if (connection.database().equals(database)) {
        idle.remove();
        return connection;
      }
    }
    return null;
  }

  /** Keeps a connection for the next query, or closes it. */
  static void give(PostgresConnection connection) {
    PostgresConnection surplus = connection.reset() ? keep(connection) : connection;
    if (surplus != null) {
      surplus.close();
    }
  }

  private static synchronized @Nullable PostgresConnection keep(PostgresConnection connection) {
    Deque<Idle> idle = idleAt(connection.database());
    idle.addFirst(new Idle(connection, System.nanoTime()));
    sweepLater();
    return idle.size() > MOST_PER_SERVER ? idle.removeLast().connection : null;
  }

  private static Deque<Idle> idleAt(Postgres database) {
    return IDLE.computeIfAbsent(database.hosts(), unused -> new ArrayDeque<>());
  }

  private static synchronized void sweepLater() {
    if (!isSweeping && !IDLE.isEmpty()) {
      isSweeping = true;
      CompletableFuture.delayedExecutor(MOST_IDLE.toSeconds() / 3, SECONDS)
          .execute(ConnectionPool::sweep);
    }
  }

  private static void sweep() {
    long now = System.nanoTime();
    close(idle -> now - idle.since > MOST_IDLE.toNanos());
    synchronized (ConnectionPool.class) {
      isSweeping = false;
      sweepLater();
    }
  }

  static void closeAll() {
    close(idle -> true);
  }

  /**
   * Closes what is kept on a database's server, and tells whether that has made room since this
   * {@link System#nanoTime}. Shards are opened together, so another thread may have made it.
   */
  static boolean makeRoom(Postgres database, long since) {
    synchronized (ROOM_MADE) {
      if (close(idle -> idle.connection.database().hosts().equals(database.hosts()))) {
        ROOM_MADE.put(database.hosts(), System.nanoTime());
      }
      return ROOM_MADE.getOrDefault(database.hosts(), since) - since > 0;
    }
  }

  @CanIgnoreReturnValue
  private static boolean close(Predicate<Idle> isDue) {
    List<Idle> due = new ArrayList<>();
    synchronized (ConnectionPool.class) {
      IDLE.values().forEach(idle -> idle.removeIf(each -> isDue.test(each) && due.add(each)));
      IDLE.values().removeIf(Deque::isEmpty);
    }
    due.forEach(idle -> idle.connection.close());
    return !due.isEmpty();
  }
}
