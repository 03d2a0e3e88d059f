package rules

import (
	"maps"
	"slices"
)

func has[M ~map[string]V, V any](m M, id string) bool {
	_, ok := m[id]
	return ok
}

// put sets an entry, and makes the map if it is nil.
func put[M ~map[string]V, V any](m *M, id string, value V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[id] = value
}

// with is put for a map that is never changed in place.
func with[M ~map[string]V, V any](m M, id string, value V) M {
	m = maps.Clone(m)
	put(&m, id, value)
	return m
}

func without[M ~map[string]V, V any](m M, id string) M {
	if has(m, id) {
		m = maps.Clone(m)
		delete(m, id)
	}
	return m
}

func move[M ~map[string]V, V any](m M, from, to string) {
	if value, ok := m[from]; ok {
		m[to] = value
		delete(m, from)
	}
}

// moved is move for a map that is never changed in place.
func moved[M ~map[string]V, V any](m M, from, to string) M {
	m = maps.Clone(m)
	move(m, from, to)
	return m
}

// replaced does the same for a list of ids.
func replaced(ids []string, from, to string) []string {
	ids = slices.Clone(ids)
	if i := slices.Index(ids, from); i >= 0 {
		ids[i] = to
	}
	return ids
}
