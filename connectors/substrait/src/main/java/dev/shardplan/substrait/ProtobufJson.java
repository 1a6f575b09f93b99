package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.Plan;
import io.substrait.proto.SimpleExtensionURN;
import java.util.Base64;
import java.util.Map;

/**
 * Reads protobuf's JSON form. Protobuf's own parser stops at 100 levels, which a join of some
 * twenty tables passes, and names no place in its errors.
 */
final class ProtobufJson {
  /** The fields of plans that name extensions by URI, and those that have replaced them. */
  private static final ImmutableMap<String, String> REPLACED =
      ImmutableMap.of(
          "extensionUris",
          "extensionUrns",
          "extension_uris",
          "extension_urns",
          "extensionUriAnchor",
          "extensionUrnAnchor",
          "extension_uri_anchor",
          "extension_urn_anchor",
          "extensionUriReference",
          "extensionUrnReference",
          "extension_uri_reference",
          "extension_urn_reference");

  private ProtobufJson() {}

  static Plan plan(JsonNode json) {
    return (Plan) message(JsonInput.of(json, InvalidQueryException::new), Plan.newBuilder());
  }

  private static Message message(JsonInput json, Message.Builder message) {
    if (message instanceof Any.Builder) {
      // Its content is never read: it is either free to be ignored, or refused.
      return message.build();
    }
    for (Map.Entry<String, JsonInput> entry : json.fields().entrySet()) {
      String name =
          entry.getKey().equals("uri") && message instanceof SimpleExtensionURN.Builder
              ? "urn"
              : REPLACED.getOrDefault(entry.getKey(), entry.getKey());
      JsonInput value = entry.getValue();
      if (value.node().isNull() || (!name.equals(entry.getKey()) && json.has(name))) {
        continue;
      }
      FieldDescriptor field = field(message.getDescriptorForType(), name, value);
      if (field.isRepeated()) {
        for (JsonInput item : value.items()) {
          message.addRepeatedField(field, value(item, field, message));
        }
      } else if (field.getContainingOneof() != null
          && message.hasOneof(field.getContainingOneof())) {
        throw value.error(
            "this cannot stand beside \""
                + message.getOneofFieldDescriptor(field.getContainingOneof()).getJsonName()
                + "\"");
      } else {
        message.setField(field, value(value, field, message));
      }
    }
    return message.build();
  }

  private static FieldDescriptor field(Descriptor type, String name, JsonInput place) {
    for (FieldDescriptor field : type.getFields()) {
      if (field.getJsonName().equals(name) || field.getName().equals(name)) {
        return field;
      }
    }
    throw place.error(
        Names.unknown("field", name, mapAll(type.getFields(), FieldDescriptor::getJsonName)));
  }

  private static Object value(JsonInput json, FieldDescriptor field, Message.Builder parent) {
    return switch (field.getJavaType()) {
      case MESSAGE -> message(json, parent.newBuilderForField(field));
      case STRING -> json.text();
      case BOOLEAN -> scalar(json, Type.BOOLEAN);
      case INT ->
          ((Long)
                  scalar(
                      json,
                      field.getType() == FieldDescriptor.Type.UINT32 ? Type.BIGINT : Type.INTEGER))
              .intValue();
      case LONG -> scalar(json, Type.BIGINT);
      case FLOAT -> ((Double) scalar(json, Type.DOUBLE)).floatValue();
      case DOUBLE -> scalar(json, Type.DOUBLE);
      case BYTE_STRING -> bytes(json);
      case ENUM -> constant(json, field);
    };
  }

  private static Object scalar(JsonInput json, Type type) {
    Object value = json.value(type);
    if (value == null) {
      throw json.expected("a value of type " + type);
    }
    return value;
  }

  private static ByteString bytes(JsonInput json) {
    try {
      return ByteString.copyFrom(
          Base64.getDecoder().decode(json.text().replace('-', '+').replace('_', '/')));
    } catch (IllegalArgumentException e) {
      throw json.expected("Base64");
    }
  }

  private static EnumValueDescriptor constant(JsonInput json, FieldDescriptor field) {
    EnumValueDescriptor constant =
        json.node().isInt()
            ? field.getEnumType().findValueByNumber(json.node().intValue())
            : field.getEnumType().findValueByName(json.text());
    if (constant == null) {
      throw json.error(
          Names.unknown(
              "value",
              json.node().asText(),
              mapAll(field.getEnumType().getValues(), EnumValueDescriptor::getName)));
    }
    return constant;
  }
}
