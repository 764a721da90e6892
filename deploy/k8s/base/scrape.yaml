# Not a ServiceMonitor, whose `service` label would displace that of the metrics.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: arrs}
spec:
  selector: {matchLabels: {role: service}}
  podTargetLabels: [app]
  podMetricsEndpoints:
    - port: metrics
      scheme: https
      interval: 30s
      relabelings: [{action: replace, targetLabel: job, replacement: arrs}]
      tlsConfig:
        serverName: arrs-metrics
        ca: {secret: {name: arrs-scraper-tls, key: ca.crt}}
        cert: {secret: {name: arrs-scraper-tls, key: tls.crt}}
        keySecret: {name: arrs-scraper-tls, key: tls.key}
