schemaVersion: 1
status: failed
cause: deploy/unknown-kind
headline: "The deploy command failed: the cluster does not know the kind of ServiceMonitor web (monitoring.coreos.com/v1)"
seconds: 8.3
findings:
  - cause: deploy/unknown-kind
    severity: error
    confidence: high
    title: the cluster does not know the kind of ServiceMonitor web (monitoring.coreos.com/v1)
    advice: Install its CustomResourceDefinition, or the operator that brings it, before this deploy. If that is installed, use a version that it serves. Or leave the object out.
    pods: 0
    location:
      file: monitor.json
      line: 2
    evidence:
      - text: |-
          error: resource mapping not found for name: "web" namespace: "" from "monitor.json": no matches for kind "ServiceMonitor" in version "monitoring.coreos.com/v1"
          ensure CRDs are installed first
        fromLog: false
    commands:
      - purpose: inspect
        run: kubectl api-resources --api-group=monitoring.coreos.com
        explanation: Lists the kinds and versions that the cluster has in this group.
deploy:
  namespaces:
    - taa6618
  exitCode: 1
  objects:
    - kind: Deployment
      name: web
      action: changed
  applied:
    - deployment/web
  notApplied:
    - servicemonitor/web
  servingNow:
    - "taa6618/web: 1 of 1 pods of revision 2 (app:v2) are ready."
  seconds: 2.5
workloads:
  - kind: Deployment
    namespace: taa6618
    name: web
    status: succeeded
    headline: "taa6618/web rolled out: 1 pod ready on app:v2"
    revision: 2
    lastGoodRevision: 1
    lastGoodConfirmed: true
    images:
      - registry.test/app:v2
    readyPods: 1
    desiredPods: 1
    findings: []
    changes: []
    notes: []
    revisions: []
    pods: []
    logs: []
    events: []
    timeline: []
skipped: []
missing: []
rolledBack: false
