apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: nats}
spec:
  podSelector: {matchLabels: {app: nats}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: role, operator: In, values: [service, admin]}
              - {key: app, operator: NotIn, values: [markings]}
      ports: [{port: 4222}]
    - from: [{podSelector: {matchLabels: {app: nats}}}]
      ports: [{port: 6222}]
  egress:
    - to: [{podSelector: {matchLabels: {app: nats}}}]
      ports: [{port: 6222}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: to-nats}
spec:
  podSelector:
    matchExpressions:
      - {key: role, operator: In, values: [service, admin]}
      - {key: app, operator: NotIn, values: [markings]}
  policyTypes: [Egress]
  egress:
    - to: [{podSelector: {matchLabels: {app: nats}}}]
      ports: [{port: 4222}]
