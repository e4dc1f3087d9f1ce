apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rollout-doctor
  namespace: shop
rules:
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [replicasets, controllerrevisions]
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods, events, services, configmaps, persistentvolumeclaims, resourcequotas]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
