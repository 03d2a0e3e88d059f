package game

import (
	"iter"
	"maps"
	"slices"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// Content is a set of items that a player runs instances of.
type Content struct {
	ID string
	Label
	Offline    Offline
	Currencies []*Currency
	Generators []*Generator
	Upgrades   []*Upgrade
	Boosts     []*Boost
	Timers     []*Timer
	Goals      []*Goal
	Offers     []*Offer
	Tables     []*Table
	Prestige   *Prestige // nil if the content has none
	// ResetByPrestige lists the items that it returns to their installed state.
	ResetByPrestige []string
	// Effects always apply.
	Effects []Effect
	// Tags holds the ids of each tag's items.
	Tags map[string][]string
	// Milestones apply while every generator's count is at least At.
	Milestones []Milestone
	Groups     []string
	// Lockable lists the items that have requirements or a when.
	Lockable []string
	// Chains holds the sets of whole-cycle generators that make each other, and FlowChains those of flows.
	Chains, FlowChains []*Chain
	// Flows holds the places of the flows among the generators, in the order in which they go.
	Flows []int
	// HaltsOrActs says that some generator repeats or some timer acts. No other content has events that depend on a
	// search.
	HaltsOrActs bool

	// Requires names shared currencies, and items of other contents as "content.item".
	Requires Bundle
	// BackendInstalls says that no action of a player installs the content.
	BackendInstalls bool
	Schedule        *Schedule // nil if it is always open
	Final           []Final
	Boards          []*Board
	Notices         []*Notice

	items  map[string]Item
	shared map[string]Item
	// users holds a generator for each currency that any uses up.
	users map[string]*Generator
	// everywhere holds the effects that apply to every generator.
	everywhere []*sourcedEffect
	// sharedDiscounts holds those that lower the cost of every generator.
	sharedDiscounts []*sourcedEffect
	// onLimits holds those that change a max, the offline cap or the offline rate.
	onLimits []*sourcedEffect
	// dependents holds, by an item's id, what must be worked out again when that changes.
	dependents map[string]*dependents
}

// Item returns the content's item or the shared currency of that id, or nil.
func (c *Content) Item(id string) Item {
	if item, ok := c.items[id]; ok {
		return item
	}
	return c.shared[id]
}

// ItemIDs yields every id that Item knows, in no fixed order.
func (c *Content) ItemIDs() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, items := range []map[string]Item{c.items, c.shared} {
			for id := range maps.Keys(items) {
				if !yield(id) {
					return
				}
			}
		}
	}
}

var contentKeys = []string{
	"offline", "currencies", "generators", "upgrades", "boosts", "timers", "goals", "offers", "tables",
	"prestige", "effects", "milestones", "groups", "requires", "install", "schedule", "final", "boards", "notices",
	"name", "meta",
}

type contentParser struct {
	*Content
	game *Game
	// keys holds where each item is declared.
	keys map[Item]node
	// products holds the offer of each, in the whole game.
	products map[Product]string
	body     fields
	// pending holds what can be checked only once more of the file has been read.
	*pending
}

type pending struct {
	tagKeys  []node
	formulas []placedFormula
	// steadyKeys holds the ids that must be of steady items.
	steadyKeys []node
	// tries holds where each timer's do stands.
	tries []placedTry
	// sold holds where each offer's products stand.
	sold []placedOffer
	// roundCycles counts the cycles in a round of each chain.
	roundCycles int64
}

func (c contentParser) parse() {
	f := c.body
	c.Label, c.users = parseLabel(f), map[string]*Generator{}
	c.Offline = parseOffline(f.optional("offline"))
	for _, group := range f.optional("groups").list() {
		c.Groups = append(c.Groups, group.id())
	}
	// Items refer to each other in any order, so all are declared before any is
	// read. Currencies are read first: who may pay one depends on its effects.
	for _, read := range []func(){
		declare(c, f.optional("currencies"), &c.Currencies, c.parseCurrency),
		declare(c, f.optional("generators"), &c.Generators, c.parseGenerator),
		declare(c, f.optional("upgrades"), &c.Upgrades, c.parseUpgrade),
		declare(c, f.optional("boosts"), &c.Boosts, c.parseBoost),
		declare(c, f.optional("timers"), &c.Timers, c.parseTimer),
		declare(c, f.optional("goals"), &c.Goals, c.parseGoal),
		declare(c, f.optional("offers"), &c.Offers, c.parseOffer),
		declare(c, f.optional("tables"), &c.Tables, c.parseTable),
	} {
		read()
	}
	c.checkTags()
	c.Effects = c.parseEffects(f.optional("effects"), nil)
	c.Milestones = c.parseMilestones(f.optional("milestones"), nil)
	if prestige := f.optional("prestige"); prestige.present() {
		c.Prestige = c.parsePrestige(prestige)
		c.ResetByPrestige = slices.DeleteFunc(slices.Sorted(maps.Keys(c.items)), func(id string) bool {
			return !c.isResetByPrestige(id)
		})
	}
	c.indexEffects()
	c.linkChains()
	c.orderFlows()
	c.checkTableLoops()
	if !f.owner.isStored {
		c.checkFactorSizes()
		c.checkTimers()
		c.checkDiscounts()
		c.checkRenames()
		c.checkResets()
		c.checkRefunds()
		c.checkDrops()
		c.checkUses()
	}
}

// parseAccess reads when and for whom a content is open. All contents have their items by now.
func (c contentParser) parseAccess() {
	f := c.body
	c.Requires = parseBundle(f.optional("requires"), func(p pair) amount.Amount {
		c.checkRequired(p.key)
		return p.value.positive(one)
	})
	c.BackendInstalls = choice(f.optional("install"), "player", "backend") == "backend"
	if schedule := f.optional("schedule"); schedule.present() {
		c.Schedule = c.parseSchedule(schedule)
	}
	c.parseFinal(f.optional("final"))
	for _, key := range []string{"requires", "install", "schedule"} {
		if n := f.optional(key); n.present() && c.Content == c.game.Contents[0] {
			n.forbidf("the first content is the default one, which is always open, so it cannot have %s; "+
				"to have another be the default, name it with the top-level key `default`", key)
		}
	}
}

func (c contentParser) checkRequired(key node) {
	var known []string
	for _, currency := range c.game.Currencies {
		known = append(known, currency.ID)
	}
	for _, other := range c.game.Contents {
		for id, item := range other.items {
			if other != c.Content && !isTable(item) {
				known = append(known, other.ID+"."+id)
			}
		}
	}
	if !slices.Contains(known, key.Value) {
		key.failf("%.140q is neither a shared currency nor an item of another content, written as content.item%s",
			key.Value, ident.Suggest(key.Value, slices.Values(known)))
	}
}
