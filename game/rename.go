package game

import "slices"

// FormerID returns the id whose state an item takes over, or "".
func FormerID(item Item) string { return item.base().Was }

// checkRenames makes sure that each former id is gone, and has one heir.
func (c contentParser) checkRenames() {
	heirs := map[string]string{}
	for _, id := range slices.Sorted(c.ItemIDs()) {
		item := c.Item(id)
		switch was := FormerID(item); {
		case was == "":
		case c.Item(was) != nil:
			c.keys[item].forbidf("%q was %q, but the file still has that item; remove it", id, was)
		case heirs[was] != "":
			c.keys[item].forbidf("%q and %q both were %q; only one can take over its state", heirs[was], id, was)
		default:
			heirs[was] = id
		}
	}
}

// heirs returns the items of a content, shared currencies among them, by their former ids.
func (c *Content) heirs() map[string]Item {
	heirs := map[string]Item{}
	for id := range c.ItemIDs() {
		if was := FormerID(c.Item(id)); was != "" {
			heirs[was] = c.Item(id)
		}
	}
	return heirs
}
