# A tag such as v0.1.0 publishes the image and the chart to the repository owner's GitHub packages.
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
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Check the tag, and name the packages
        id: release
        run: |
          version=$(node -p "require('./package.json').version")
          if [ "$GITHUB_REF_NAME" != "v$version" ] || ! grep -qxF "version: $version" chart/Chart.yaml; then
            echo "::error::the tag $GITHUB_REF_NAME, package.json and chart/Chart.yaml must have one version"
            exit 1
          fi
          {
            echo "version=$version"
            echo "image=ghcr.io/$GITHUB_REPOSITORY"
            echo "charts=oci://ghcr.io/$GITHUB_REPOSITORY_OWNER/charts"
          } | tr '[:upper:]' '[:lower:]' >> "$GITHUB_OUTPUT"

      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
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
          TOKEN: ${{ github.token }}
        run: |
          yq --inplace '.image.repository = strenv(IMAGE)' chart/values.yaml
          helm package chart
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          helm push "sweeper-$VERSION.tgz" "$CHARTS"
          echo "helm install sweeper $CHARTS/sweeper --version $VERSION --set image.digest=$DIGEST" >> "$GITHUB_STEP_SUMMARY"
