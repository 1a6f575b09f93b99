%YAML 1.2
---
# What Substrait's standard extensions have for every ordered type but text.
urn: extension:dev.shardplan:functions_text
aggregate_functions:
  - name: min
    description: The first value in the order of code points, or null if there is none.
    impls:
      - args:
          - name: x
            value: string
        nullability: DECLARED_OUTPUT
        decomposable: MANY
        intermediate: string?
        return: string?
  - name: max
    description: The last value in the order of code points, or null if there is none.
    impls:
      - args:
          - name: x
            value: string
        nullability: DECLARED_OUTPUT
        decomposable: MANY
        intermediate: string?
        return: string?
