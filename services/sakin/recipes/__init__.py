"""The bundled recipes, and turning a name or file with overrides into a resolved recipe."""
