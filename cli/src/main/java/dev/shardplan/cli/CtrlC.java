package dev.shardplan.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntSupplier;

/** Turns Ctrl-C into an interrupt, and holds up the exit until servers have been told to stop. */
final class CtrlC {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);
  private static final int INTERRUPTED_STATUS = 130;

  private CtrlC() {}

  /** Runs a command, and gives its exit status. */
  static int interrupting(IntSupplier command) {
    Thread worker = Thread.currentThread();
    CountDownLatch ended = new CountDownLatch(1);
    Thread hook =
        new Thread(
            () -> {
              worker.interrupt();
              if (!Uninterruptibles.awaitUninterruptibly(ended, LONGEST_WAIT)) {
                System.err.println("A database may still be running the query.");
              }
            });
    Runtime.getRuntime().addShutdownHook(hook);
    try {
      return command.getAsInt();
    } catch (CancellationException e) {
      return INTERRUPTED_STATUS;
    } finally {
      ended.countDown();
      if (hook.getState() == Thread.State.NEW) {
        Runtime.getRuntime().removeShutdownHook(hook);
      }
    }
  }
}
