import static dev.shardplan.algebra.builder.TypedTerms.sum;

import dev.shardplan.algebra.builder.Field;
import dev.shardplan.algebra.builder.JoinType;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.query.RelationalStreams;
import java.util.List;
import java.util.stream.Stream;

/** java -cp 'cli/target/lib/*' examples/ObjectStreams.java */
public class ObjectStreams {
  static final Field<String> RUNNER = Field.of("runner", String.class);
  static final Field<String> NAME = Field.of("name", String.class);
  static final Field<Integer> KM = Field.of("km", Integer.class);

  record Run(String runner, int km) {}

  public static void main(String[] arguments) {
    RelationalStreams streams = RelationalStreams.local();
    Relation club = streams.from("club", List.of("Ada", "Bo")).field(NAME, name -> name).relation();
    Relation runs =
        streams
            .from("runs", Stream.of(new Run("Ada", 5), new Run("Ada", 12)))
            .components(Run.class)
            .relation();
    Relation distances =
        club.join(JoinType.LEFT, runs, NAME.eq(RUNNER))
            .groupBy(List.of(NAME), sum(KM).orElse(0).as(KM))
            .orderBy(NAME.ascending());
    streams.stream(distances).forEach(row -> System.out.println(row.get(NAME) + " " + row.get(KM)));
    // prints Ada 17
    // prints Bo 0
  }
}
