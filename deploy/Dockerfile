# The origin. Build it from the checkout's root: docker build --file deploy/Dockerfile .
FROM rust:1.96-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo install --path origin --locked --root /out

FROM debian:bookworm-slim
# Root certificates for webhooks and for stores behind TLS, and curl for the health check.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /out/bin/doorbuster /usr/local/bin/doorbuster
USER 65534:65534
ENV DOORBUSTER_LISTEN=0.0.0.0:8780 DOORBUSTER_ADMIN_LISTEN=0.0.0.0:8781
EXPOSE 8780 8781
HEALTHCHECK --interval=5s --timeout=3s --start-period=60s \
    CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8781/readyz"]
ENTRYPOINT ["doorbuster"]
CMD ["serve"]
