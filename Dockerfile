# The full image has the compiler that wordllama needs where it has no wheel, as on Arm.
FROM python:3.11 AS build

# "[demo]" adds what `qclust demo --load-only` needs.
ARG EXTRAS=""
RUN python -m venv /opt/qclust
RUN --mount=type=bind,target=/src /opt/qclust/bin/pip install --no-cache-dir "/src${EXTRAS}"

FROM python:3.11-slim
COPY --from=build /opt/qclust /opt/qclust
ENV PATH=/opt/qclust/bin:$PATH NUMBA_CACHE_DIR=/var/cache/qclust-compiled
RUN install -d -o 65534 -g 65534 "$NUMBA_CACHE_DIR"

# nobody, by number so that Kubernetes can tell that it isn't root
USER 65534:65534
# Compile the library now, so that a container is ready in seconds. On another kind of processor it compiles again.
RUN python -m qclust_plugin.child

ENV QCLUST_HOST=0.0.0.0 QCLUST_PORT=9201
EXPOSE 9201
# The check doesn't verify a certificate, which wouldn't be for this address, and it sends nothing secret.
HEALTHCHECK --interval=10s --timeout=10s --start-period=120s CMD ["python", "-c", "\
import os, urllib3; urllib3.disable_warnings(); scheme = 'https' if os.environ.get('QCLUST_TLS_CERT') else 'http'; \
url = scheme + '://127.0.0.1:' + os.environ['QCLUST_PORT'] + '/_qclust/health'; \
exit(urllib3.PoolManager(cert_reqs='NONE').request('GET', url).status != 200)"]
ENTRYPOINT ["qclust"]
CMD ["serve"]
