# A tag such as v0.1.0 publishes the image and the chart to the OCI registry whose host is in the variable REGISTRY.
# Unless that is GitHub's own, also set the secrets REGISTRY_USER and REGISTRY_TOKEN.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  publish:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
      packages: write
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Check the tag, and name the packages
        id: release
        run: |
          : "${REGISTRY:?set this repository variable to the host of a registry}"
          version=$(node -p "require('./package.json').version")
          if [ "$GITHUB_REF_NAME" != "v$version" ] || ! grep -qxF "version: $version" chart/Chart.yaml; then
            echo "::error::the tag $GITHUB_REF_NAME, package.json and chart/Chart.yaml must have one version"
            exit 1
          fi
          {
            echo "version=$version"
            echo "image=$REGISTRY/$GITHUB_REPOSITORY"
            echo "charts=oci://$REGISTRY/$GITHUB_REPOSITORY_OWNER/charts"
          } | tr '[:upper:]' '[:lower:]' >> "$GITHUB_OUTPUT"

      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ${{ vars.REGISTRY }}
          username: ${{ secrets.REGISTRY_USER || github.actor }}
          password: ${{ secrets.REGISTRY_TOKEN || github.token }}
      - uses: docker/build-push-action@v6
        id: image
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          push: true
          sbom: true
          tags: ${{ steps.release.outputs.image }}:${{ steps.release.outputs.version }}
          build-args: |
            VERSION=${{ steps.release.outputs.version }}
            REVISION=${{ github.sha }}
            SOURCE=${{ github.server_url }}/${{ github.repository }}

      - uses: azure/setup-helm@v4
      # The digest is noted and not set, since it would win over the tag of someone who sets one.
      - name: Publish the chart, with that image as its default
        env:
          IMAGE: ${{ steps.release.outputs.image }}
          DIGEST: ${{ steps.image.outputs.digest }}
          VERSION: ${{ steps.release.outputs.version }}
          CHARTS: ${{ steps.release.outputs.charts }}
          LOGIN: ${{ secrets.REGISTRY_USER || github.actor }}
          TOKEN: ${{ secrets.REGISTRY_TOKEN || github.token }}
        run: |
          yq --inplace '.image.repository = strenv(IMAGE)' chart/values.yaml
          helm package chart
          helm registry login "$REGISTRY" --username "$LOGIN" --password-stdin <<< "$TOKEN"
          helm push "sweeper-$VERSION.tgz" "$CHARTS"
          echo "helm install sweeper $CHARTS/sweeper --version $VERSION --set image.digest=$DIGEST" >> "$GITHUB_STEP_SUMMARY"
