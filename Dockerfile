FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w -X main.version=$VERSION" -o /out/berthd ./cmd/server && mkdir /out/data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/berthd /usr/local/bin/berthd
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
# This is not a loopback address, so berthd needs BERTH_TOKEN.
ENV BERTH_LISTEN=0.0.0.0:8080 BERTH_DATABASE=/data/berth.db
# The data must not go with the container's own layer.
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=3s --start-period=30s CMD ["berthd", "--healthcheck"]
ENTRYPOINT ["berthd"]
