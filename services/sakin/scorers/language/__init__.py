"""The bundled language model."""
