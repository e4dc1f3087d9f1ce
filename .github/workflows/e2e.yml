name: End to end
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  kind:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: helm/kind-action@v1
        with:
          cluster_name: e2e
      - name: Load the app's images
        run: |
          docker build -t registry.test/app:v1 -t registry.test/app:v2 test/cluster
          kind load docker-image --name e2e registry.test/app:v1 registry.test/app:v2

      - run: kubectl create deployment web --image=registry.test/app:v1
      - name: A healthy rollout passes
        uses: ./
        with:
          workloads: deploy/web
          comment: never

      - run: kubectl set image deployment/web app=registry.test/App:v2
      - name: A broken rollout fails
        id: broken
        uses: ./
        continue-on-error: true
        with:
          workloads: deploy/web
          comment: never
      - run: test "$RESULT" = 'failure image/invalid-name'
        env:
          RESULT: ${{ steps.broken.outcome }} ${{ steps.broken.outputs.cause }}

      - run: npm ci
      - run: npm run test:cluster -- --short --kubeconfig "$HOME/.kube/config"
