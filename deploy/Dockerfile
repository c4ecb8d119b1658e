# From the repository's root: docker build -f deploy/Dockerfile -t youju .

FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN python -m venv /opt/youju \
 && /opt/youju/bin/pip install --no-cache-dir --constraint constraints.txt ".[postgres,mysql,redis,llm]"

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home youju \
 && install --directory --owner youju --group youju /data /models
COPY --from=build /opt/youju /opt/youju
# The models are not in the image. They are downloaded into /models on first use.
ENV PATH=/opt/youju/bin:$PATH \
    YOUJU_CONFIG_DIR=/data \
    YOUJU_CACHE_DIR=/models/youju \
    HF_HOME=/models/hub
USER 10001
WORKDIR /data
EXPOSE 8321
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8321/health', timeout=4)"]
ENTRYPOINT ["youju"]
# Youju refuses this address unless /data/config.yaml has a token.
CMD ["serve", "--host", "0.0.0.0", "--port", "8321"]
