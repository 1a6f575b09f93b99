package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.Plan;
import io.substrait.proto.SimpleExtensionDeclaration;
import io.substrait.proto.SimpleExtensionURN;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/** Reads the types of one plan. */
@SuppressWarnings("deprecation") // Producers still write the older times and timestamps.
final class TypeReader {
  static final int MICROSECOND_DIGITS = 6;
  static final int MOST_DIGITS = 38;

  /** By their anchors, those of the {@link OwnTypes} that the plan declares. */
  private final Map<Integer, Type.Kind> ownTypes = new HashMap<>();

  TypeReader(Plan plan) {
    List<Integer> ours =
        plan.getExtensionUrnsList().stream()
            .filter(extension -> extension.getUrn().equals(Extensions.Family.TYPES.urn()))
            .map(SimpleExtensionURN::getExtensionUrnAnchor)
            .toList();
    for (SimpleExtensionDeclaration declaration : plan.getExtensionsList()) {
      SimpleExtensionDeclaration.ExtensionType type = declaration.getExtensionType();
      for (Type.Kind kind : OwnTypes.KINDS) {
        if (ours.contains(type.getExtensionUrnReference())
            && type.getName().equals(Names.of(kind))) {
          ownTypes.put(type.getTypeAnchor(), kind);
        }
      }
    }
  }

  Type type(io.substrait.proto.Type type) {
    return read(type, this::type);
  }

  /** The type of a function's result, which some producers leave out. */
  Type result(io.substrait.proto.Type type) {
    return type.getKindCase() == io.substrait.proto.Type.KindCase.KIND_NOT_SET
        ? Type.NULL
        : type(type);
  }

  /** The type of a stored column, which can be carried even if it is another extension's. */
  Type stored(io.substrait.proto.Type type) {
    return type.hasUserDefined() && !ownTypes.containsKey(type.getUserDefined().getTypeReference())
        ? Type.OPAQUE
        : read(type, this::stored);
  }

  private Type read(io.substrait.proto.Type type, Function<io.substrait.proto.Type, Type> part) {
    return switch (type.getKindCase()) {
      case BOOL -> Type.BOOLEAN;
      case I8, I16 -> Type.SMALLINT;
      case I32 -> Type.INTEGER;
      case I64 -> Type.BIGINT;
      case FP32 -> Type.REAL;
      case FP64 -> Type.DOUBLE;
      case DECIMAL -> decimal(type.getDecimal().getPrecision(), type.getDecimal().getScale());
      case STRING -> Type.VARCHAR;
      case VARCHAR -> Type.varchar(Math.max(0, type.getVarchar().getLength()));
      case FIXED_CHAR -> fixedText(type.getFixedChar().getLength());
      case DATE -> Type.DATE;
      case TIMESTAMP, PRECISION_TIMESTAMP -> Type.TIMESTAMP;
      case INTERVAL_YEAR, INTERVAL_DAY, INTERVAL_COMPOUND -> Type.INTERVAL;
      case TIMESTAMP_TZ, PRECISION_TIMESTAMP_TZ -> Type.TIMESTAMPTZ;
      case TIME, PRECISION_TIME -> Type.TIME;
      case UUID -> Type.UUID;
      case BINARY, FIXED_BINARY -> Type.BYTEA;
      case LIST -> Type.arrayOf(part.apply(type.getList().getType()));
      case STRUCT -> NestedTypes.anonymous(mapAll(type.getStruct().getTypesList(), part));
      case MAP ->
          Type.mapOf(part.apply(type.getMap().getKey()), part.apply(type.getMap().getValue()));
      case USER_DEFINED ->
          own(
              type.getUserDefined().getTypeReference(),
              type.getUserDefined().getTypeParametersList());
      default -> throw PlanReader.refusal("type", type.getKindCase());
    };
  }

  Type own(int anchor, List<io.substrait.proto.Type.Parameter> parameters) {
    Type.Kind kind = ownTypes.get(anchor);
    if (kind == null) {
      throw PlanReader.refusal("type", io.substrait.proto.Type.KindCase.USER_DEFINED);
    }
    return OwnTypes.of(kind, parameters);
  }

  static Type decimal(int precision, int scale) {
    if (precision < 1 || scale < 0 || scale > precision || precision > Type.MOST_DIGITS) {
      throw new InvalidQueryException("there is no type decimal<" + precision + "," + scale + ">");
    }
    return Type.decimal(precision, scale);
  }

  static Type fixedText(int length) {
    return new Type(Type.Kind.CHAR, Math.max(0, length), 0);
  }
}
