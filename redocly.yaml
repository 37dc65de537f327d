# The recommended rules, with each warning made an error.
extends: [recommended-strict]
telemetry: "off"
rules:
  # Every refusal has the one shape, so each operation describes it once, as `default`. A test in test/api demands that.
  operation-4xx-response: "off"
