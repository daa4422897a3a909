# Gates a chart's pull request: twin sweep gate.yaml --fail each-zone --at 10m --seeds 3
name: chart-gate
cluster:
  files: [production.json.gz] # a dump of a small cluster: three nodes of 4 CPUs, one in each zone
timeline:
  - {at: 0, action: apply, namespace: shop, files: [rendered.yaml]} # what `helm template` printed
expect:
  - name: the new version rolls out
    namespace: shop
    workload: deployment/web
    at: 9m
    rolledOut: true
  - name: the shop is whole again 10 minutes after it loses a zone
    namespace: shop
    at: 20m
    serving: {min: "100%"}
