# Laid over nomad.hcl for the spare agent, a cluster of its own on the same engine.

ports {
  http = 4656
  rpc  = 4657
  serf = 4658
}

client {
  # Apart from the ports of the first agent, of Swarm and of the tests.
  min_dynamic_port = 6000
  max_dynamic_port = 6999
}
