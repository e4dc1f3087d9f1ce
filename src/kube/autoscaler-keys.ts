/** Matches the annotations, labels and taints that belong to a node autoscaler, also inside a longer text. */
export const AUTOSCALER_KEY =
  /autopilot\.gke\.io\/|cluster-autoscaler\.kubernetes\.io\/|karpenter\.(sh|k8s\.aws|azure\.com)\/|cloud\.google\.com\/compute-class|eks\.amazonaws\.com\/compute-type|(ToBeDeletedBy|DeletionCandidateOf)ClusterAutoscaler/
