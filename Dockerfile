ARG BASE=python:3.13-slim

FROM ${BASE} AS build
WORKDIR /source
COPY requirements.lock pyproject.toml README.md LICENSE NOTICE ./
COPY services services
# Kernels are compiled for a class of processors, so that no node has to compile its own. On Arm, use "generic".
ARG CPU=x86-64-v3
# Such as "code,documents,edu". The first and the last need a BASE with a C++ compiler.
ARG EXTRAS=documents
ENV NUMBA_CPU_NAME=${CPU} NUMBA_CPU_FEATURES=""
RUN python3 -m venv /opt/sakin \
    && /opt/sakin/bin/pip install --no-cache-dir --no-compile --constraint requirements.lock ".[${EXTRAS}]" \
    && /opt/sakin/bin/pip uninstall --yes pip \
    && find /opt/sakin -type d \( -name tests -o -name include \) -prune -exec rm -rf {} + \
    && find /opt/sakin -name '*.py' -exec touch -t 202001010000 {} + \
    && /opt/sakin/bin/python -m compileall -q -j 0 -x 'geodata|carrierdata' /opt/sakin/lib \
    && /opt/sakin/bin/sakin fetch web \
    && /opt/sakin/bin/sakin fetch japanese \
    && /opt/sakin/bin/sakin fetch multilingual \
    && /opt/sakin/bin/sakin fetch documents

FROM ${BASE}
ARG CPU=x86-64-v3
# Owned by the user so that Tilt can sync into it; pods mount the image read-only.
COPY --from=build --chown=10001:10001 /opt/sakin /opt/sakin
ENV PATH=/opt/sakin/bin:${PATH} SAKIN_CACHE=/tmp/cache NUMBA_CPU_NAME=${CPU} NUMBA_CPU_FEATURES=""
USER 10001:10001
WORKDIR /
ENTRYPOINT ["sakin"]
CMD ["--help"]
