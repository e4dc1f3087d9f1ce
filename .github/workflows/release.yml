# Releases the version in package.json from main: checks the build, tags it, and moves the major tag.
name: Release
on: workflow_dispatch
permissions:
  contents: write
concurrency: release
jobs:
  release:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm cit
      - run: npm run check:dist
      - name: Tag, and move the major tag
        run: |
          tag="v$(node -p 'require("./package.json").version')"
          git tag "$tag"
          git push origin "refs/tags/$tag"
          gh release create "$tag" --verify-tag --generate-notes
          git push --force origin "HEAD:refs/tags/${tag%%.*}"
        env:
          GH_TOKEN: ${{ github.token }}
