on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - id: doctor
        uses: ./
        continue-on-error: true
        with:
          workloads: deploy/web
          kubeconfig: ${{ secrets.KUBECONFIG }}
          grace: 0
      - run: echo "the next step sees $OUTCOME and $CAUSE"
        env:
          OUTCOME: ${{ steps.doctor.outcome }}
          CAUSE: ${{ steps.doctor.outputs.cause }}
