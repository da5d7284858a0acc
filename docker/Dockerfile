# Build from the root of the checkout: docker build -f docker/Dockerfile -t catalogist .

# The full image has the compilers that a dependency without a wheel needs.
FROM python:3.12 AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY analyzers analyzers
COPY indexer indexer
RUN python -m venv /opt/catalogist && /opt/catalogist/bin/pip install --no-cache-dir '.[aws]'

FROM python:3.12-slim
RUN useradd --uid 10001 --create-home catalogist && install -d -o catalogist /var/lib/catalogist
COPY --from=build /opt/catalogist /opt/catalogist
ENV PATH=/opt/catalogist/bin:$PATH \
    CATALOGIST_HOME=/var/lib/catalogist \
    NUMBA_CACHE_DIR=/var/lib/catalogist/compiled
USER 10001
VOLUME /var/lib/catalogist
EXPOSE 8000
ENTRYPOINT ["catalogist"]
CMD ["--help"]
