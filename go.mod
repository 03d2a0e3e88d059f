module github.com/idlewell/idlewell

go 1.26.0

require (
	github.com/agnivade/levenshtein v1.2.2
	go.yaml.in/yaml/v4 v4.0.0
)
