apiVersion: apps/v1
kind: Deployment
metadata:
  name: review
  labels: {role: service}
spec:
  selector: {matchLabels: {app: review}}
  template:
    metadata:
      labels: {app: review}
    spec:
      containers:
        - name: arrs
          image: arrs-review
          command: [arrs, serve, review]
          env:
            - name: PGPASSWORD
              valueFrom: {secretKeyRef: {name: arrs-review, key: index-password}}
            - name: ARRS_OIDC_CLIENT_SECRET
              valueFrom: {secretKeyRef: {name: arrs-review, key: oidc-client-secret}}
          ports:
            - {name: https, containerPort: 7406}
            - {name: metrics, containerPort: 7416}
          startupProbe: {httpGet: {scheme: HTTPS, port: https, path: /healthz}}
          livenessProbe: {httpGet: {scheme: HTTPS, port: https, path: /healthz}}
          readinessProbe: {httpGet: {scheme: HTTPS, port: https, path: /readyz}}
          resources:
            requests: {cpu: 250m, memory: 640Mi}
            limits: {memory: 6656Mi}
---
apiVersion: v1
kind: Service
metadata: {name: review}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  selector: {app: review}
  ports: [{name: https, port: 443, targetPort: https}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: review}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app: review}}
