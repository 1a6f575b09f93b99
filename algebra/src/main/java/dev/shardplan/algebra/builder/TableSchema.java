package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.CaseFormat;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.UnknownNameException;
import java.util.Arrays;
import java.util.List;

/** A table's name and typed fields, for {@link PlanBuilder#scan(TableSchema)}. */
public record TableSchema(String name, List<Field<?>> fields) {
  public TableSchema {
    fields = mapAll(fields, field -> field.from(name));
  }

  public static TableSchema of(String name, Field<?>... fields) {
    return new TableSchema(name, Arrays.asList(fields));
  }

  /** One field for each of the record's components. */
  public static TableSchema of(String name, Class<? extends Record> shape) {
    return new TableSchema(name, fieldsOf(shape));
  }

  /** The field of this name, which must have been declared with this class. */
  public <T> Field<T> field(String fieldName, Class<T> javaClass) {
    Field<?> declared =
        fields.stream()
            .filter(field -> field.name().equalsIgnoreCase(fieldName))
            .findFirst()
            .orElseThrow(
                () -> new UnknownNameException("field", fieldName, mapAll(fields, Field::name)));
    Field<T> wanted = Field.of(declared.name(), javaClass).from(name);
    if (!wanted.equals(declared)) {
      throw new TypeMismatchException(
          declared
              + " is declared as "
              + declared.javaClass().getSimpleName()
              + ", not "
              + javaClass.getSimpleName());
    }
    return wanted;
  }

  static List<Field<?>> fieldsOf(Class<? extends Record> shape) {
    return mapAll(Arrays.asList(shape.getRecordComponents()), Field::of);
  }

  /** The field as the scope spells it: {@code lastName} may stand for {@code last_name}. */
  static <T> Field<T> spelledAsIn(Scope scope, Field<T> field) {
    String snakeCase = CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, field.name());
    return scope.find(null, field.name()) == null && scope.find(null, snakeCase) != null
        ? field.named(snakeCase)
        : field;
  }
}
