name: Check dist
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  check-dist:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      - run: npm run check:dist
