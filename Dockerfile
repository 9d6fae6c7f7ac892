FROM python:3.11-slim

# "[demo]" adds what `qclust demo --load-only` needs.
ARG EXTRAS=""
RUN --mount=type=bind,target=/src pip install --no-cache-dir "/src${EXTRAS}"

# nobody, by number so that Kubernetes can tell that it isn't root
USER 65534:65534
ENV QCLUST_HOST=0.0.0.0 QCLUST_PORT=9201
EXPOSE 9201
HEALTHCHECK --interval=10s --timeout=10s --start-period=60s \
  CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['QCLUST_PORT'])); c.request('GET', '/_qclust/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["qclust"]
CMD ["serve"]
