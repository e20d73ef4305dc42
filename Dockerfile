ARG BUILD_IMAGE=swift:6.3-bookworm
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /source
COPY Scripts/install-packages.sh Scripts/
RUN Scripts/install-packages.sh libsqlite3-dev libssl-dev zlib1g-dev libpq-dev pkg-config
COPY Package.swift ./
COPY Explorer Explorer
COPY Plugins Plugins
COPY Seeds Seeds
COPY Sources Sources
COPY Tests Tests
RUN swift build --configuration release --product seedbed --static-swift-stdlib --traits Postgres \
    && install -s .build/release/seedbed /usr/local/bin/seedbed \
    && seedbed build --only users --output /users.store

FROM ${RUNTIME_IMAGE}
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libsqlite3-0 libssl3 zlib1g libpq5 ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -m 700 -o 10001 -g 10001 /data
COPY --from=build /usr/local/bin/seedbed /usr/local/bin/seedbed
COPY --from=build /users.store /usr/share/seedbed/users.store
USER 10001:10001
ENV SEEDBED_HOST=0.0.0.0 SEEDBED_DATA=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --start-period=30s CMD ["seedbed", "healthcheck"]
ENTRYPOINT ["seedbed"]
CMD ["serve", "--store", "/usr/share/seedbed/users.store"]
