package main

import (
	"io"

	core "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// chartValues has the keys of NATS's chart that the files in deploy/helm use. Helm ignores
// a key that the chart does not know, so add one here only after finding it in the chart.
type chartValues struct {
	FullnameOverride string
	Config           struct {
		Cluster struct {
			Enabled  bool
			Replicas int
		}
		JetStream struct {
			Enabled   bool
			FileStore struct {
				PVC     struct{ Size string }
				MaxSize string
			}
			Merge map[string]any
		}
		Websocket struct {
			Enabled bool
			Port    int
			TLS     struct {
				Enabled    bool
				SecretName string
			}
			Merge map[string]any
		}
		Merge map[string]any
	}
	Container struct {
		Image struct{ Tag string }
		Env   map[string]string
		Merge core.Container
	}
	Reloader    struct{ Merge core.Container }
	PodTemplate struct {
		TopologySpreadConstraints map[string]core.TopologySpreadConstraint
		Merge                     core.PodTemplateSpec
	}
	PodDisruptionBudget, NatsBox struct{ Enabled bool }
}

// values refuses an unknown or repeated key and a value of the wrong type, also in what the chart hands to Kubernetes.
func values(r io.Reader) error {
	text, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	return yaml.UnmarshalStrict(text, new(chartValues))
}
