# From the repository's root: docker build -f deploy/Dockerfile -t fivefold .
FROM python:3.13.16-slim AS build
WORKDIR /source
COPY . .
# Wheels only: this image has no compiler, and a missing wheel should say so.
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m venv /opt/fivefold \
    && /opt/fivefold/bin/pip install --only-binary :all: --constraint constraints.txt . \
    && install -m 755 deploy/probe.py /opt/fivefold/bin/probe

FROM python:3.13.16-slim
COPY --from=build /opt/fivefold /opt/fivefold
RUN groupadd --gid 10001 fivefold \
    && useradd --uid 10001 --gid 10001 --home-dir /data --no-create-home fivefold \
    && install -d -o 10001 -g 10001 /data
ENV PATH=/opt/fivefold/bin:$PATH \
    FIVEFOLD_DATA=/data \
    FIVEFOLD_HOST=0.0.0.0 \
    FIVEFOLD_METRICS_HOST=0.0.0.0
# A number, because Kubernetes cannot tell whether a name is root.
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m CMD ["probe", "http://127.0.0.1:8000/readyz"]
ENTRYPOINT ["fivefold"]
CMD ["up"]
