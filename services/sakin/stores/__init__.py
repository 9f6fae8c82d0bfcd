"""Object storage, remote files, cached assets and the band index."""
