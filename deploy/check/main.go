// Command check reads deployment files with the parsers of Docker and
// Kubernetes, which need no daemon. It is a module of its own, so that they
// stay out of Idlewell's dependencies.
//
//	check dockerfile < Dockerfile
//	check kubernetes < manifests.yaml
//	check values < values.yaml
//	check ignored PATH... < .dockerignore
package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
	"github.com/moby/buildkit/frontend/dockerfile/linter"
	"github.com/moby/buildkit/frontend/dockerfile/parser"
	"github.com/moby/patternmatcher"
	"github.com/moby/patternmatcher/ignorefile"
	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	networking "k8s.io/api/networking/v1"
	policy "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/yaml"
)

func main() {
	checks := map[string]func(io.Reader) error{
		"dockerfile": dockerfile,
		"kubernetes": kubernetes,
		"values":     values,
		"ignored":    func(r io.Reader) error { return ignored(r, os.Args[2:]) },
	}
	if len(os.Args) < 2 || checks[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: check dockerfile|kubernetes|values|ignored [PATH...] < FILE")
		os.Exit(2)
	}
	if err := checks[os.Args[1]](os.Stdin); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func dockerfile(r io.Reader) error {
	parsed, err := parser.Parse(r)
	if err != nil {
		return err
	}
	var warnings error
	lint := linter.New(&linter.Config{Warn: func(rule, _, _, message string, _ []parser.Range) {
		warnings = errors.Join(warnings, fmt.Errorf("%s: %s", rule, message))
	}})
	_, _, err = instructions.Parse(parsed.AST, lint)
	return errors.Join(err, warnings)
}

// ignored fails for each path that a .dockerignore lets into the context of a build.
func ignored(r io.Reader, paths []string) error {
	patterns, err := ignorefile.ReadAll(r)
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return errors.New("no path to check")
	}
	var leaks error
	for _, path := range paths {
		matches, err := patternmatcher.MatchesOrParentMatches(path, patterns)
		if err != nil {
			return err
		}
		if !matches {
			leaks = errors.Join(leaks, fmt.Errorf("docker build would take %s", path))
		}
	}
	return leaks
}

// kubernetes refuses an unknown kind, an unknown or repeated field, and a value of the wrong type.
func kubernetes(r io.Reader) error {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(apps.AddToScheme, core.AddToScheme, networking.AddToScheme, policy.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		return err
	}
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()
	documents := yaml.NewYAMLReader(bufio.NewReader(r))
	for n := 1; ; n++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) && n > 1 {
			return nil
		}
		if err == nil {
			_, _, err = decoder.Decode(document, nil, nil)
		}
		if err != nil {
			return fmt.Errorf("document %d: %w", n, err)
		}
	}
}
