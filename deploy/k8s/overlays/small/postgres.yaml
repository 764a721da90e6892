apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres}
spec:
  serviceName: postgres
  selector: {matchLabels: {app: postgres}}
  template:
    metadata:
      labels: {app: postgres}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: postgres
          image: postgres:17
          command:
            - sh
            - -ec
            - |
              test -f /data/index/PG_VERSION || initdb --username=arrs --pwfile=/secrets/review/index-password
              exec postgres -h 0.0.0.0 -k /tmp -c hba_file=/config/pg_hba.conf -c ssl=on \
                -c ssl_cert_file=/secrets/tls/tls.crt -c ssl_key_file=/secrets/tls/tls.key
          env:
            - {name: PGDATA, value: /data/index}
            - {name: LANG, value: C.UTF-8}
          ports: [{name: postgres, containerPort: 5432}]
          readinessProbe: {exec: {command: [pg_isready, --host=127.0.0.1, --username=arrs]}, timeoutSeconds: 5}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /config, readOnly: true}
            - {name: password, mountPath: /secrets/review, readOnly: true}
            - {name: tls, mountPath: /secrets/tls, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: postgres}
        - name: password
          secret:
            secretName: arrs-review
            defaultMode: 0440
            items: [{key: index-password, path: index-password}]
        - name: tls
          secret: {secretName: arrs-tls, defaultMode: 0440}
        - name: scratch
          emptyDir: {}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 10Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: postgres}
spec:
  clusterIP: None
  selector: {app: postgres}
  ports: [{name: postgres, port: 5432, targetPort: postgres}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: postgres}
spec:
  podSelector: {matchLabels: {app: postgres}}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchExpressions: [{key: app, operator: In, values: [review, set-up, admin]}]}}]
      ports: [{port: 5432}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: to-postgres}
spec:
  podSelector: {matchExpressions: [{key: app, operator: In, values: [review, set-up, admin]}]}
  policyTypes: [Egress]
  egress:
    - to: [{podSelector: {matchLabels: {app: postgres}}}]
      ports: [{port: 5432}]
