package dev.shardplan.benchmarks;

import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** Runs one class's benchmarks, with JMH's options and its own report. */
final class Jmh {
  private Jmh() {}

  static void run(Class<?> suite, String[] arguments)
      throws CommandLineOptionException, RunnerException {
    new Runner(
            new OptionsBuilder()
                .parent(new CommandLineOptions(arguments))
                .include(suite.getName())
                .shouldFailOnError(true)
                .build())
        .run();
  }
}
