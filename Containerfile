# `judge` with the common compilers. docs/reference/deploying.md says how to run it.

FROM docker.io/library/rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path judge --root /out

FROM docker.io/library/debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates default-jdk-headless g++ gcc golang-go libc6-dev nodejs pypy3 python3 rustc \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 1000 --home-dir /var/lib/judge --no-create-home judge \
    && install -d -o judge -g judge -m 700 /var/lib/judge /var/cache/judge
COPY --from=build /out/bin/judge /usr/local/bin/judge

USER 1000:1000
ENV HOME=/var/lib/judge JUDGE_CACHE_DIR=/var/cache/judge
WORKDIR /var/lib/judge
VOLUME /var/lib/judge
EXPOSE 2358
ENTRYPOINT ["judge"]
CMD ["serve", "--listen", "0.0.0.0:2358", "--data", "/var/lib/judge"]
