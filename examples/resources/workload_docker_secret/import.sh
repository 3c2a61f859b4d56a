terraform import workload_docker_secret.db_password db_password

# Or the secret's ID
terraform import workload_docker_secret.db_password eo7jnzguqgtpdah3cm5srfb97
