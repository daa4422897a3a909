"""The version of the engine, which every scenario and every derived answer names."""

# Raise it in any release that adds or renames a controller, or that may decide or word something in another way.
ENGINE = 2
