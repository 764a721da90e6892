# What the seven services add.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {role: service}
    spec:
      # 5 s to leave the load balancer, 15 s to finish a job, and the rest to hand it back and let go of NATS.
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {role: service}}
          matchLabelKeys: [app]
      containers:
        - name: arrs
          env:
            - {name: ARRS_HOST, value: 0.0.0.0}
          lifecycle:
            preStop: {sleep: {seconds: 5}}
          startupProbe: {periodSeconds: 2, failureThreshold: 60}
          readinessProbe: {periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 2}
          livenessProbe: {periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
