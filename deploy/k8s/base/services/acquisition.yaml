apiVersion: apps/v1
kind: Deployment
metadata:
  name: acquisition
  labels: {role: service}
spec:
  selector: {matchLabels: {app: acquisition}}
  template:
    metadata:
      labels: {app: acquisition}
    spec:
      containers:
        - name: arrs
          image: arrs-acquisition
          command: [arrs, serve, acquisition]
          env: [{name: ARRS_PROBE_PORT, value: "7421"}]
          ports:
            - {name: grpc, containerPort: 7401}
            - {name: metrics, containerPort: 7411}
          startupProbe: {grpc: {port: 7421, service: live}}
          livenessProbe: {grpc: {port: 7421, service: live}}
          readinessProbe: {grpc: {port: 7421}}
          resources:
            requests: {cpu: 50m, memory: 192Mi}
            limits: {memory: 512Mi}
---
apiVersion: v1
kind: Service
metadata: {name: acquisition}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  selector: {app: acquisition}
  ports: [{name: grpc, port: 7401, targetPort: grpc}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: acquisition}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app: acquisition}}
