package dev.shardplan.cli;

import com.google.common.base.Splitter;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.logical.Destination;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The {@code --destination} option. */
final class DestinationOption {
  private static final String FORMS = "machine:NAME, distributed, hash:COLUMN,... or replicated";

  @Option(
      names = "--destination",
      paramLabel = "WHERE",
      converter = Reader.class,
      description = "Where a query's rows must be in the end: " + FORMS + ".")
  private @Nullable Destination destination;

  Query applyTo(Query query) {
    return destination == null ? query : query.to(destination);
  }

  static final class Reader implements ITypeConverter<Destination> {
    @Override
    public Destination convert(String text) {
      List<String> parts = Splitter.on(':').limit(2).trimResults().splitToList(text);
      String kind = Names.fold(parts.get(0));
      List<String> names =
          parts.size() == 1
              ? List.of()
              : Splitter.on(',').trimResults().omitEmptyStrings().splitToList(parts.get(1));
      if (kind.equals("machine") && names.size() == 1) {
        return Destination.machine(names.get(0));
      }
      if (kind.equals("hash") && !names.isEmpty()) {
        return Destination.hashedOn(names);
      }
      if (kind.equals("distributed") && names.isEmpty()) {
        return Destination.distributed();
      }
      if (kind.equals("replicated") && names.isEmpty()) {
        return Destination.replicated();
      }
      throw new TypeConversionException("expected " + FORMS + ", but found '" + text + "'");
    }
  }
}
