package game

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/idlewell/idlewell/internal/text/ident"
)

const maxTags = 16

// declareTags reads an item's tags ahead of its other keys, as any item may name them.
func (c contentParser) declareTags(item Item, body node) {
	if body.Kind != yaml.MappingNode {
		return
	}
	b := item.base()
	for _, p := range body.pairs() {
		if p.key.Value != "tags" || isNull(p.value.Node) {
			continue
		}
		for _, key := range p.value.oneOrMany() {
			if tag := key.name(); tag != "" && !slices.Contains(b.Tags, tag) {
				c.addTag(b, key)
			}
		}
	}
}

func (c contentParser) addTag(b *Base, key node) {
	if len(b.Tags) == maxTags {
		key.failf("an item has at most %d tags", maxTags)
		return
	}
	if c.Tags == nil {
		c.Tags = map[string][]string{}
	}
	b.Tags = append(b.Tags, key.Value)
	c.Tags[key.Value] = append(c.Tags[key.Value], b.ID)
	c.tagKeys = append(c.tagKeys, key)
}

func (c contentParser) checkTags() {
	for _, key := range c.tagKeys {
		if item := c.Item(key.Value); item != nil {
			key.failf("the id %q is taken by the %s of that name, so it cannot be a tag", key.Value, item.Kind())
		}
	}
}

// expandTags reads names of items and tags, and returns the ids, once each. Of a tag's items it takes those that fit.
func (c contentParser) expandTags(names []node, fits func(id string) bool, kind string) []string {
	ids, seen := []string{}, map[string]bool{}
	for _, name := range names {
		id := name.id()
		members := c.Tags[id]
		if members == nil {
			members = []string{id}
		}
		if id != "" && !slices.ContainsFunc(members, fits) {
			c.refuseName(name, fits, kind)
		}
		for _, member := range members {
			if fits(member) && !seen[member] {
				ids, seen[member] = append(ids, member), true
			}
		}
	}
	return ids
}

func (c contentParser) refuseName(name node, fits func(id string) bool, kind string) {
	switch id := name.Value; {
	case name.mistakes.Full():
	case c.Tags[id] != nil:
		name.failf("the tag %q has no %s", id, kind)
	case c.Item(id) != nil:
		name.failf("the %s %q cannot stand here, only a %s", c.Item(id).Kind(), id, kind)
	default:
		known := slices.DeleteFunc(slices.Collect(c.ItemIDs()), func(other string) bool { return !fits(other) })
		known = slices.AppendSeq(known, maps.Keys(c.Tags))
		name.failf("unknown %s %q%s", kind, id, ident.Suggest(id, slices.Values(known)))
	}
}
