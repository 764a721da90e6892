# One of everything, with its own NATS, S3 and PostgreSQL. For a trial: its S3 keeps one copy, and does not sync.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: arrs
resources: [../../base, ../../nats, s3.yaml, postgres.yaml]
components: [../../site]

configMapGenerator:
  - name: arrs
    behavior: merge
    literals:
      - ARRS_STORE=s3://arrs-evidence
      - AWS_ENDPOINT_URL=https://s3:8333
      - AWS_REGION=us-east-1
      - ARRS_REVIEW_INDEX=postgresql://arrs@postgres/postgres?sslmode=verify-full&sslrootcert=/secrets/tls/ca.crt
      - ARRS_NATS_URL=tls://nats-0.nats:4222
  - name: postgres
    literals: ["pg_hba.conf=hostssl all arrs all scram-sha-256"]
