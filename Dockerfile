ARG BUILD_IMAGE=node:24-alpine
ARG RUNTIME_IMAGE=node:24-alpine

# The bundle is plain JavaScript, so one native build serves every platform.
FROM --platform=$BUILDPLATFORM $BUILD_IMAGE AS build
WORKDIR /source
COPY package.json package-lock.json ./
# Without scripts, since `prepare` would build before the source is here.
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build \
  && mkdir /app \
  && cp -r bin dist LICENSE /app \
  && echo '{ "type": "module" }' > /app/package.json \
  && chmod -R a=rX /app

FROM $RUNTIME_IMAGE
ARG VERSION
ARG REVISION
ARG SOURCE
LABEL org.opencontainers.image.title="sweeper" \
  org.opencontainers.image.description="Removes what crashed job systems leave behind in Kubernetes, and says why" \
  org.opencontainers.image.licenses="Apache-2.0" \
  org.opencontainers.image.version="$VERSION" \
  org.opencontainers.image.revision="$REVISION" \
  org.opencontainers.image.source="$SOURCE"
COPY --from=build /app /app
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
# No shell in between, so that SIGTERM reaches the CLI, which then prints its report.
ENTRYPOINT ["node", "/app/bin/sweeper.js"]
CMD ["--help"]
