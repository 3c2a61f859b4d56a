package docker

import (
	"sync"

	"github.com/docker/docker/api/types/container"

	"terraform-provider-workload/backends/docker/engine"
)

// Engine is what all of this package's backends work through.
type Engine struct {
	*engine.Connection
	// images caches each image ID's settings, which never change.
	images sync.Map
	// swapNames lists the containers that bore the name of a swap when a refresh first looked.
	swapNames engine.Remembered[[]container.Summary]
}

// Connect chooses the engine as the docker CLI does. It sends no request.
func Connect(settings engine.Config) (*Engine, error) {
	connection, err := engine.Connect(settings)
	if err != nil {
		return nil, err
	}
	return &Engine{Connection: connection}, nil
}
