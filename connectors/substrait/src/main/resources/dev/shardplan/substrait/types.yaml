%YAML 1.2
---
# PostgreSQL's types that Substrait lacks. A literal holds the value's text form, and a cast from or
# to a string reads or gives what PostgreSQL's does. Values are never compared by that text.
urn: extension:dev.shardplan:types
types:
  - name: inet
    description: An IPv4 or IPv6 address with a prefix length, which compares as PostgreSQL's inet.
    structure:
      text: string
  - name: citext
    description: Text that compares as its lower case does, by code point.
    structure:
      text: string
  - name: jsonb
    description: A JSON value, which compares as PostgreSQL's jsonb.
    structure:
      text: string
  - name: enum
    description: >-
      One of some labels. The first parameter is the type's name, which may be empty. The others are
      its labels, from the least to the greatest.
    parameters:
      - name: name_or_label
        type: string
    variadic: true
    structure:
      text: string
aggregate_functions:
  - name: min
    description: The first value in its type's order, or null if there is none.
    impls:
      - args:
          - name: x
            value: any1
        nullability: DECLARED_OUTPUT
        decomposable: MANY
        intermediate: any1?
        return: any1?
  - name: max
    description: The last value in its type's order, or null if there is none.
    impls:
      - args:
          - name: x
            value: any1
        nullability: DECLARED_OUTPUT
        decomposable: MANY
        intermediate: any1?
        return: any1?
