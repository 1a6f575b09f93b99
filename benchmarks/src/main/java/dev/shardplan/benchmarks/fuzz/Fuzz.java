package dev.shardplan.benchmarks.fuzz;

import com.code_intelligence.jazzer.Jazzer;
import dev.shardplan.algebra.json.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Fuzzes one {@link Target} with Jazzer, for ten minutes. What it finds is printed, and its corpus
 * is kept under {@code benchmarks/target/fuzz}.
 */
public final class Fuzz {
  private static Target target = Target.SQL;
  private static Splicer splicer = new Splicer(List.of(), List.of());

  private Fuzz() {}

  /** Takes {@code sql}, {@code cluster} or {@code json}, and then any of Jazzer's options. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path folder = Files.createDirectories(Path.of("benchmarks/target/fuzz", arguments[0]));
    List<String> options =
        new ArrayList<>(
            List.of(
                "--target_class=" + Fuzz.class.getName(),
                "--target_args=" + arguments[0] + " " + folder.resolve("corpus"),
                "--instrumentation_includes=dev.shardplan.**",
                "--custom_hook_includes=dev.shardplan.**",
                "--instrumentation_excludes=dev.shardplan.benchmarks.**",
                // A query may hold a regular expression, so Jazzer's check for injecting one does
                // not apply.
                "--disabled_hooks=com.code_intelligence.jazzer.sanitizers.RegexInjection",
                "--keep_going=100",
                "--reproducer_path=" + folder,
                "-artifact_prefix=" + folder + "/",
                "-max_total_time=600",
                "-timeout=30",
                "-max_len=4096",
                "-print_final_stats=1"));
    options.addAll(Arrays.asList(arguments).subList(1, arguments.length));
    options.add(Files.createDirectories(folder.resolve("corpus")).toString());
    Jazzer.main(options.toArray(new String[0]));
  }

  /** Jazzer calls this once it can instrument the classes that load. */
  public static void fuzzerInitialize(String[] arguments) throws IOException {
    target = Target.valueOf(arguments[0].toUpperCase(Locale.ROOT));
    splicer = target.splicer();
    Path corpus = Path.of(arguments[1]);
    for (int i = 0; i < splicer.seeds().size(); i++) {
      Files.writeString(corpus.resolve("text-" + i), splicer.seeds().get(i));
      Files.write(
          corpus.resolve("edits-" + i),
          ByteBuffer.allocate(7).put(Splicer.EDITS).putChar((char) i).array());
    }
  }

  public static void fuzzerTestOneInput(byte[] input) {
    String text = splicer.text(input);
    try {
      target.check(text);
    } catch (RuntimeException | VirtualMachineError e) {
      System.err.println("INPUT " + Json.print(Json.value(text)));
      throw e;
    }
  }
}
