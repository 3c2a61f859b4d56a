# NAME, or NAME@NAMESPACE
terraform import workload_marathon_json.web web@shop/eu

# Or the ID of the app or pod
terraform import workload_marathon_json.web /shop/eu/web
