# Build from the repository's root: docker build -f deploy/Dockerfile -t idlewell .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS
ARG TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags=-s -o /idlewell ./cmd/idlewell

FROM scratch
# For a NATS server whose certificate comes from a public authority.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /idlewell /idlewell
# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
ENTRYPOINT ["/idlewell"]
