"""The bundled content model: what a text is (topic, format) and what it is worth (quality, adult)."""
