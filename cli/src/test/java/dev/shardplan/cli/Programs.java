package dev.shardplan.cli;

import static com.google.common.base.Preconditions.checkState;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Splitter;
import java.io.File;
import java.util.Optional;
import java.util.stream.Stream;

/** The programs that the tests of reports need. Without one a test is skipped, but never in CI. */
final class Programs {
  private Programs() {}

  /** The first of these names that is on the PATH. */
  static File find(String... names) {
    Optional<File> found =
        Stream.of(names)
            .flatMap(
                name ->
                    Splitter.on(File.pathSeparator)
                        .splitToStream(System.getenv("PATH"))
                        .map(folder -> new File(folder, name)))
            .filter(File::canExecute)
            .findFirst();
    String reason = names[0] + " is not on the PATH";
    checkState(found.isPresent() || !"true".equals(System.getenv("CI")), reason);
    assumeTrue(found.isPresent(), reason);
    return found.orElseThrow();
  }
}
