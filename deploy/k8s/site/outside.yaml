# The addresses are examples, which reach nothing.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: from-centres}
spec:
  podSelector: {matchExpressions: [{key: app, operator: In, values: [acquisition, export, review, markings, nats]}]}
  policyTypes: [Ingress]
  ingress:
    - from: [{ipBlock: {cidr: 203.0.113.0/24}}]
      ports: [{port: 7401}, {port: 7405}, {port: 7406}, {port: 7407}, {port: 4222}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: to-sign-in}
spec:
  podSelector: {matchLabels: {app: review}}
  policyTypes: [Egress]
  egress:
    - to: [{ipBlock: {cidr: 198.51.100.1/32}}]
      ports: [{port: 443}]
