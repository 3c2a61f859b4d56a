terraform import workload_docker_config.site site

# Or the config's ID
terraform import workload_docker_config.site onakdyv307se2tl7nl20anokv
