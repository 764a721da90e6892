# One NATS node. The production overlay makes it three.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [nats.yaml, network.yaml]
configMapGenerator:
  - name: nats
    files: [nats.conf]
    literals: ["cluster.conf=# One node."]
