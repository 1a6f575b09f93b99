import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.TableFactory;
import java.util.stream.LongStream;

/** A user's adapter, which the check packs as a jar and adds to the command. */
public final class Numbers implements TableFactory {
  @Override
  public String type() {
    return "numbers";
  }

  @Override
  public ScannableTable create(SourceDefinition source) {
    long count = source.json().allowing("type", "count").get("count").count();
    return () -> LongStream.range(0, count).mapToObj(n -> new Object[] {n});
  }
}
