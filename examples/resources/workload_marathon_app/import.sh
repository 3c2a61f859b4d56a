# NAME, or NAME@NAMESPACE
terraform import workload_marathon_app.web web@shop/eu

# Or the app's ID
terraform import workload_marathon_app.web /shop/eu/web
