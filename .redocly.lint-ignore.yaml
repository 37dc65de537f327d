openapi.yaml:
  # Event is the data of each server-sent event, for which OpenAPI 3.0 has no place in a response.
  no-unused-components:
    - "#/components/schemas/Event"
